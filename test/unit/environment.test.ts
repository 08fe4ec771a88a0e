import { expect, test } from 'vitest';
import { scrub } from '../../src/supervisor/claude/environment';

test("the editor's askpass and git editor are left out, and the user's own stay", () => {
  const dist = '/home/dev/.vscode-server/extensions/git/dist';
  const window = {
    GIT_ASKPASS: `${dist}/askpass.sh`,
    GIT_EDITOR: `"${dist}/git-editor.sh"`,
    SSH_ASKPASS: `${dist}/ssh-askpass.sh`,
    SSH_ASKPASS_REQUIRE: 'force',
    VSCODE_GIT_ASKPASS_MAIN: `${dist}/askpass-main.js`,
    VSCODE_GIT_IPC_HANDLE: '/run/user/1000/vscode-git-1.sock',
  };
  const own = { SSH_ASKPASS: '/usr/bin/ksshaskpass', SSH_ASKPASS_REQUIRE: 'prefer', GIT_EDITOR: 'vi' };
  expect(scrub(window)).toEqual({});
  expect(scrub({ ...window, ...own })).toEqual(own);
  expect(scrub({ GIT_ASKPASS: '/home/dev/askpass.sh' })).toEqual({ GIT_ASKPASS: '/home/dev/askpass.sh' });
});
