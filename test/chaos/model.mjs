// The model of a chaos run. It remembers nothing: it does every task that its request does not show as done, so a
// message or a tool call that Belay fails to account for is done twice.
import { setTimeout as pause } from 'node:timers/promises';
import { bash, blocksOf, numberedWords, say } from '../../dev/scripted-model.mjs';

const NOT_RUN = 'have not run';
const WARNINGS = ['may be missing from your history', 'check before you repeat it'];

export const NOTHING_TO_DO = 'There is nothing to do.';

/** A task is named `SESSION-NUMBER-KIND`, and sent in brackets. */
export const messageFor = (task) => `Please do [${task}]`;
export const tasksIn = (text) => Array.from(text.matchAll(/\[(s\d+-\d+-[a-z]+)\]/g), ([, task]) => task);
export const kindOf = (task) => task.split('-')[2];
export const sessionOf = (task) => task.split('-')[0];

/** Answers the machine's agents, and adds what it was asked and what it said to each session's record. */
export function playModel(machine, sessions, random, count) {
  let replies = 0;
  const read = (body) => {
    const paragraphs = body.messages.flatMap(paragraphsOf);
    const history = paragraphs.join('\n');
    const tasks = tasksIn(history);
    const session = tasks[0] && sessions.find(({ name }) => name === sessionOf(tasks[0]));
    return { paragraphs, history, tasks, session, agent: session && machine.agentsOf(session.name).at(-1) };
  };

  // A request that gets an error has been heard too.
  machine.model.on('request', (body) => {
    machine.model.requests.length = 0;
    const { history, tasks, session, agent } = read(body);
    if (!session) return;
    session.requests.push(tasks);
    for (const reply of session.replies) reply.remembered ||= history.includes(reply.text);
    machine.model.emit('work', agent);
  });

  machine.model.fallback = ({ body }) => {
    const { paragraphs, history, tasks, session, agent } = read(body);
    if (!session) return say(NOTHING_TO_DO);
    const open = [...new Set(tasks)].filter((task) => !history.includes(`done:${task}`));
    const ranUnrecorded = (task) => {
      const warned = WARNINGS.some((warning) => history.lastIndexOf(warning) > history.indexOf(`[${task}]`));
      const ran = warned && machine.toolLogOf(session.name).includes(`ran ${task}`);
      if (ran) count('calls that only the warning kept from repeating');
      return ran;
    };
    const next = open.find((task) => kindOf(task) !== 'talk' && !wasTried(task, paragraphs) && !ranUnrecorded(task));
    if (next) return bash(`${commandFor(next)} ${random.pick([0, 0, 0.2, 1])}`);

    const words = numberedWords(random.pick([3, 40, 400]), `r${replies++}w`);
    const text = [words, ...open.map((task) => `done:${task}`)].join(' ');
    session.replies.push({ text, agent, remembered: false });
    return say(text, (word) => (word % 10 === 9 ? pause(15) : undefined));
  };
}

function commandFor(task) {
  return `./${kindOf(task) === 'free' ? 'free' : 'gated'} ${task}`;
}

/** The newest mention counts: a call in the history, or one that Belay says may have run, or has not. */
function wasTried(task, paragraphs) {
  const mention = paragraphs.findLast((paragraph) => paragraph.includes(commandFor(task)));
  return mention !== undefined && !mention.includes(NOT_RUN);
}

function paragraphsOf(message) {
  return blocksOf(message).flatMap((block) => {
    if (block.type === 'tool_use') return block.input.command;
    // A message that is taken up during a call can arrive inside its result.
    if (block.type === 'tool_result') return tasksIn(JSON.stringify(block.content ?? '')).map(messageFor);
    return block.text?.split(/\n[> ]*\n/) ?? [];
  });
}
