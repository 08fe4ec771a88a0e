// Tells a hung supervisor from a slow call: only the first leaves a ping unanswered.
import type { SupervisorClaim } from '../system/state/generations';
import type { Link } from '../ipc/link';
import { signalProcess } from '../system/processes';
import { pause } from '../system/timing';
import { BelayError, hasCode } from '../protocol/errors';
import { POLL_MS, SUPERVISOR_SILENCE_MS } from '../protocol/limits';
import { Ping } from '../protocol/supervisor';

/** Pings for as long as the link is open. A supervisor that stays silent is ended, and the calls in flight say so. */
export async function watchOver(link: Link, claim: SupervisorClaim): Promise<void> {
  while (!link.closed) {
    // A refusal is an answer too.
    const silent = await link.call(Ping, {}).catch((error: unknown) => hasCode(error, 'deadline'));
    if (silent) {
      link.lossReason = silenceError(claim);
      await signalProcess(claim.process, 'SIGKILL').finally(() => link.close());
    }
    await pause(POLL_MS, undefined, { ref: false });
  }
}

export function silenceError({ process: { pid } }: SupervisorClaim): BelayError {
  return new BelayError(
    `Belay's supervisor (pid ${pid}) was silent for ${SUPERVISOR_SILENCE_MS / 1000} s, so it was ended. ` +
      'Your sessions are still running. Try again to start another.',
    'replaced',
  );
}
