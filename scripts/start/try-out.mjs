// Opens an editor with the build in dist/, until Ctrl-C or until the editor is closed.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { findEditor, hasDisplay } from '../../dev/editor/find.mjs';
import { Profile, QUIET_SETTINGS } from '../../dev/editor/profile.mjs';
import { ROOT } from '../../dev/run.mjs';
import { packageExtension } from '../../dev/vsix.mjs';
import { demoScenario } from './demo.mjs';
import { openEditor } from './open.mjs';
import { findSignedInClaude, ownScenario } from './own-claude.mjs';

const DIST = join(ROOT, 'dist');

/** A scenario is `{ root, env, folder, settings, explanation, close() }`: where the editor runs, and with what. */
export async function tryOut({ folder, demo }) {
  if (folder && !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`${folder} is not a folder. Name one that exists, or none for a sample.`);
  }
  const editor = await findEditor({ canShowDesktop: hasDisplay() });
  const { claude, why } = demo ? { why: 'You asked for the demo' } : findSignedInClaude();

  const interrupted = new Promise((resolve) => {
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, resolve);
  });
  const scenario = claude ? ownScenario(claude, folder) : await demoScenario(DIST, why);
  try {
    const profile = new Profile(editor, join(scenario.root, 'editor'), scenario.env);
    if (!existsSync(profile.userData)) profile.writeSettings({ ...QUIET_SETTINGS, ...scenario.settings });
    const vsix = join(scenario.root, 'belay.vsix');
    await packageExtension(DIST, vsix);
    await profile.install(vsix);
    const running = await openEditor(profile, scenario.folder);
    console.log(`\n${scenario.explanation}\n\n${running.directions}\n`);
    console.log('Press F1, run "Belay: Run Claude here", choose "Here in VS Code" and send a message.');
    console.log('When Claude asks for permission, reload the window: the prompt will still be there.');
    console.log('\nCtrl-C ends the editor.');
    await Promise.race([interrupted, running.ended]);
    await running.stop();
  } finally {
    await scenario.close();
  }
}
