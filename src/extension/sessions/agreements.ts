// The questions that the supervisor wants answered before it acts: trust, Remote Control, bypassing permissions.
import { hasCode } from '../../protocol/errors';
import type { Kind } from '../../protocol/session';
import { confirm } from '../workbench/messages';

export interface Agreements {
  trust?: boolean;
  confirmed?: boolean;
}

/** Tries, asks the user for whatever agreement was missing, and tries again. Undefined when the user declines. */
export async function withAgreements<Result>(
  folder: string,
  attempt: (agreed: Agreements) => Promise<Result>,
  kind?: Kind,
): Promise<Result | undefined> {
  for (const agreed: Agreements = {}; ;) {
    try {
      return await attempt(agreed);
    } catch (error) {
      if (hasCode(error, 'needs-trust') && !agreed.trust) {
        agreed.trust = await (kind === 'terminal' ? askForTrust(folder) : askForRemoteControl(folder));
        if (!agreed.trust) return undefined;
      } else if (hasCode(error, 'needs-confirmation') && !agreed.confirmed) {
        const detail = 'In this session Claude will run any command and change any file without asking.';
        agreed.confirmed = await confirm('Bypass all permission prompts?', detail, 'Bypass Permissions');
        if (!agreed.confirmed) return undefined;
      } else throw error;
    }
  }
}

function askForTrust(folder: string): Promise<boolean> {
  const detail = `In a terminal, Claude Code runs only where it has been trusted. Belay will record in .claude.json that you trust ${folder}.`;
  return confirm('Let Claude Code trust this folder?', detail, 'Trust and Continue');
}

function askForRemoteControl(folder: string): Promise<boolean> {
  const detail =
    `Anyone signed in to your Claude account will be able to run Claude Code in ${folder} from claude.ai or a phone. ` +
    'Belay will record in .claude.json that you trust this folder and agree to Remote Control.';
  return confirm('Use Remote Control in this folder?', detail, 'Trust and Continue');
}
