// The slash commands that need the workbench. test/panel has the rest.
import { ForgetSession, RenameSession } from '../../src/protocol/sessions';
import { test } from '../support/editor/fixtures';
import { command } from '../support/panel/slash-commands';
import { button } from '../support/panel/steps';

test('/resume opens a conversation by name, and a terminal’s command is typed in there', async ({ box, editor }) => {
  const id = await box.start('remember the lexer');
  await box.waitFor(id, 'idle');
  await box.call(RenameSession, { id, name: 'Parser work' });
  await box.stop(id);
  await box.call(ForgetSession, { id });
  await editor.open(box.project);
  await editor.runClaudeHere();

  await command(editor, '/resume parser');
  await editor.conversation().getByText('You said: remember the lexer').waitFor();
  await command(editor, '/theme');
  await button(editor.panel(), 'Continue in Terminal').click();
  await editor.dialog().getByRole('button', { name: 'Trust' }).click();
  await editor.terminalShows('❯ /theme');
  await editor.page.keyboard.press('Enter');
  await editor.terminalShows('Dark mode');
});
