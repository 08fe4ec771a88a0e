// Commands that send to a session and answer its prompts.
import type { Command } from 'commander';
import { randomUUID } from 'node:crypto';
import { checkMessageSize } from '../common/messages';
import { SendMessage } from '../protocol/direct';
import { BelayError, messageOf } from '../protocol/errors';
import { AnswerPrompt, DismissFailure, RetryTurn, type Answer } from '../protocol/sessions';
import {
  client,
  findSession,
  listSessions,
  print,
  refuseInsideSession,
  SESSION_HELP,
  sessionCommand,
  warn,
} from './context';

const PROMPT_HELP = 'its id, or the start of it; needed only when several are open';

export function addTalkCommands(program: Command): void {
  sessionCommand(program, 'send', 'send a message to a Direct Session; returns once it is durable')
    .argument('<text>', 'the message, or - to read it from stdin')
    // A message may start with a dash.
    .passThroughOptions()
    .action(async (id: string, text: string) => {
      if (text === '-') text = await readMessage();
      await client.deliver(SendMessage, { id, messageId: randomUUID(), text });
    });

  program
    .command('retry')
    .description('continue a turn that has failed')
    .argument('[id]', SESSION_HELP)
    .option('--all', 'every failed turn, as after signing in')
    .action(async (id: string | undefined, { all }: { all?: boolean }, command: Command) => {
      if ((id === undefined) !== (all === true)) command.error('error: name one session, or give --all');
      await (id === undefined ? retryAll() : client.deliver(RetryTurn, { id }));
    });

  sessionCommand(program, 'dismiss', 'leave a failed turn as it is').action(async (id: string) => {
    await client.deliver(DismissFailure, { id });
  });

  sessionCommand(program, 'allow', 'allow what a prompt asks')
    .argument('[prompt]', PROMPT_HELP)
    .action((id: string, prompt: string | undefined) => answer(id, prompt, { behavior: 'allow' }));

  sessionCommand(program, 'deny', 'refuse what a prompt asks')
    .argument('[prompt]', PROMPT_HELP)
    .option('--message <message>', 'tell Claude why')
    .action((id: string, prompt: string | undefined, { message }: { message?: string }) =>
      answer(id, prompt, { behavior: 'deny', message }),
    );
}

/** Prints the id of each session that goes on. */
async function retryAll(): Promise<void> {
  const failed = (await listSessions()).filter(({ failure }) => failure);
  if (failed.length === 0) warn('No session has a failed turn.');
  for (const { id } of failed) {
    try {
      await client.deliver(RetryTurn, { id });
      print(`${id}\n`);
    } catch (error) {
      warn(`Session ${id}: ${messageOf(error)}`);
      process.exitCode = 1;
    }
  }
}

export async function readMessage(): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    checkMessageSize((bytes += chunk.length));
    chunks.push(chunk);
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new BelayError('The message is not UTF-8, and was not sent. Save or pipe it as UTF-8.');
  }
}

async function answer(prefix: string, promptPrefix: string | undefined, given: Answer): Promise<void> {
  refuseInsideSession('answer a prompt');
  const { id, prompts } = await findSession(prefix);
  const matches = prompts.filter((prompt) => prompt.id.startsWith(promptPrefix ?? ''));
  const [prompt] = matches;
  if (!prompt) {
    const which = promptPrefix === undefined ? '' : ` "${promptPrefix}"`;
    throw new BelayError(
      `Session ${id} has no open prompt${which}. It may have been answered; "belay ls" lists the open ones.`,
    );
  }
  if (matches.length > 1) {
    throw new BelayError(
      `Session ${id} has ${matches.length} open prompts. Name one of ${matches.map((match) => match.id).join(', ')}.`,
    );
  }
  if (prompt.tool === 'AskUserQuestion' && given.behavior === 'allow') {
    throw new BelayError('That prompt is a question. Answer it in the session, or with "belay deny --message".');
  }
  await client.call(AnswerPrompt, { id, promptId: prompt.id, answer: given });
}
