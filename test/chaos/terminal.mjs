// What the user of a chaos run does at a session's terminal, through `belay attach`.
import { setTimeout as pause } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';

/** A fault may have taken the terminal away, so the user does not wait for it longer than this. */
const PATIENCE_MS = 8_000;
/** `claude` takes an Enter right after text for part of a paste, and ignores a choice in a new dialog. */
const HESITATION_MS = 300;

/** Types a message, and gives whether `arrived()` came true. Keys are never sent twice, so it may not. */
export function typeMessage(machine, id, { message, echo, arrived }) {
  return atTerminal(machine, id, async ({ type, sees }) => {
    if (!(await sees((screen) => screen.includes('❯')))) return false;
    type(message);
    if (!(await sees((screen) => screen.includes(echo)))) return false;
    await pause(HESITATION_MS);
    type('\r');
    return sees(arrived);
  });
}

/** For a prompt whose hook has lost its keeper. `approve` gets the task before the key is pressed. */
export function approveInDialog(machine, id, approve) {
  return atTerminal(machine, id, async ({ type, sees }) => {
    const task = await sees((screen) => /.*gated(s\d+-\d+-allow).*Doyouwanttoproceed/.exec(screen)?.[1]);
    if (!task) return false;
    approve(task);
    type('\r');
    await pause(HESITATION_MS);
    return true;
  });
}

async function atTerminal(machine, id, use) {
  const pty = await machine.attach(id);
  let [output, open] = ['', true];
  pty.onData((data) => (output += data));
  pty.onExit(() => (open = false));
  // Spaces are often drawn as moves of the cursor, so the check gets none.
  const sees = async (check) => {
    for (const late = AbortSignal.timeout(PATIENCE_MS); ; await pause(25)) {
      const found = check(stripVTControlCharacters(output).replace(/\s/g, ''));
      if (found || !open || late.aborted) return found;
    }
  };
  try {
    return await use({ type: (keys) => open && pty.write(keys), sees });
  } finally {
    if (open) pty.kill('SIGKILL');
  }
}
