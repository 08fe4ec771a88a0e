// `npm start` with no account: the pinned `claude` against the scripted model, in a sandbox.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { displayVariables } from '../../dev/editor/find.mjs';
import { Sandbox } from '../../dev/sandbox.mjs';
import { bash, blocksOf, say } from '../../dev/scripted-model.mjs';

export async function demoScenario(dist, why) {
  const box = await Sandbox.create(dist);
  box.model.fallback = reply;
  return {
    root: box.root,
    env: { ...box.env, ...displayVariables() },
    folder: writeSample(join(box.root, 'sample')),
    settings: { 'security.workspace.trust.enabled': false },
    explanation: [
      `${why}, so this is a DEMO in a sample folder.`,
      'It runs the real `claude`, with real tools and prompts, but the model is a script on this machine:',
      'whatever you send, it asks to run one command. The demo and its files go when the editor ends.',
    ].join('\n'),
    close: () => box.dispose(),
  };
}

/** Leaves alone what the user has changed. */
export function writeSample(folder) {
  cpSync(join(import.meta.dirname, 'sample'), folder, { recursive: true, force: false });
  return folder;
}

function reply({ step, body }) {
  if (step === 0) {
    return [
      say(
        'I am a **scripted model**, so I answer every message alike: by asking to log a climb.\n\n' +
          'Before you answer, try **Developer: Reload Window**. The prompt will still be here.',
      ),
      bash('node log-climb.mjs', { description: 'Add a line to climbs.txt' }),
    ];
  }
  const result = body.messages.flatMap(blocksOf).findLast((block) => block.type === 'tool_result');
  return say(
    result?.is_error
      ? 'The command was refused or failed, so nothing was logged. Send another message and I will ask again.'
      : 'Done: `climbs.txt` has a new line. Send another message to go again.',
  );
}
