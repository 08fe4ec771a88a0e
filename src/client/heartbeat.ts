// Tells a hung supervisor from a slow call: only the first leaves a ping unanswered.
import type { Link } from '../ipc/link';
import { BelayError, hasCode } from '../protocol/errors';
import { POLL_MS, SUPERVISOR_SILENCE_MS } from '../protocol/limits';
import { Ping } from '../protocol/supervisor';
import { signalProcess } from '../system/processes';
import type { SupervisorClaim } from '../system/state/generations';
import { pause } from '../system/timing';

/** Pings for as long as the link is open. A supervisor that stays silent is ended, and the calls in flight say so. */
export async function heartbeat(link: Link, claim: SupervisorClaim): Promise<void> {
  while (!link.closed) {
    // Any error but the deadline shows that the supervisor is not hung.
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
