import { chromium } from 'playwright-core';
import { writePanelPage } from '../../dev/panel/page.mjs';
import { actAsWindow } from '../support/panel-window.mjs';
import { median, repeat } from '../support/sampling.mjs';
import { requireChromium } from '../support/tools.mjs';

const DELTAS_PER_SECOND = 200;
const STREAM_SECONDS = 5;
const PASSAGE = `## A step

The **parser** reads \`src/parse.ts\` line by line, and [the guide](docs/guide.md) says why it must.

- It keeps the first error.
- It skips what it does not know.

\`\`\`ts
export function parse(text: string): string[] {
  return text.split('\\n').filter((line) => line !== '');
}
\`\`\`

`;

export const findTool = requireChromium;

export async function measure(workshop, executablePath) {
  const machine = await (await workshop.machine()).connect();
  await machine.populate(1);
  const [session] = await machine.sessions();
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu'], env: machine.env });
  workshop.defer(() => browser.close());
  const url = writePanelPage(machine.dist, machine.root);

  const rounds = await repeat(3, async () => ({
    many: await stream(browser, url, session, 5_000),
    few: await stream(browser, url, session, 500),
  }));
  const row = (name, unit, figure, pick) => {
    const of = (size) => pick(rounds.map((round) => round[size][figure]));
    return { name, unit, value: of('many'), baseline: ['500 items', of('few')] };
  };
  return [
    { ...row('Longest task, streaming into 5,000 items', 'ms', 'longestMs', (all) => Math.max(...all)), max: 50 },
    { ...row('Most DOM elements meanwhile', '', 'elements', median), maxRatio: 1.1 },
  ];
}

async function stream(browser, url, session, count) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.addInitScript(actAsWindow, { session: { ...session, status: 'working' }, items: history(count) });
  await page.goto(url);
  await page.getByText(`Question ${count - 4}`).waitFor();

  const words = PASSAGE.repeat(100).match(/\S+\s*/g);
  const deltas = [...words.slice(0, DELTAS_PER_SECOND * STREAM_SECONDS), '\n```\n\nThe end.'];
  await browser.startTracing(page, { categories: ['toplevel', '__metadata'] });
  const elements = await page.evaluate((reply) => window.streamReply(reply), { deltas, perSecond: DELTAS_PER_SECOND });
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  await page.getByText('The end.').waitFor();
  await page.close();
  return { elements, longestMs: longestTaskMs(traceEvents) };
}

function history(count) {
  const bodies = [
    (index) => ({ kind: 'user', text: `Question ${index}` }),
    () => ({ kind: 'thinking', text: 'The parser comes first.' }),
    () => ({
      kind: 'tool',
      name: 'Bash',
      input: { command: 'make' },
      result: { text: 'ok\n'.repeat(40), isError: false },
    }),
    () => ({ kind: 'assistant', text: PASSAGE }),
  ];
  return Array.from({ length: count }, (_, index) => ({ id: `${index}`, at: index, ...bodies[index % 4](index) }));
}

/** On the page's main thread, with style, layout and paint. */
function longestTaskMs(events) {
  const threads = events.filter(({ args }) => args?.name === 'CrRendererMain').map(({ tid }) => tid);
  const tasks = events.filter(({ tid, dur }) => dur && threads.includes(tid));
  if (tasks.length === 0) throw new Error("Chromium's trace holds no task of the page.");
  return tasks.reduce((longest, { dur }) => Math.max(longest, dur), 0) / 1000;
}
