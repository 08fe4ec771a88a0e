import type { Settings } from '../../protocol/settings';
import type { Environment } from '../../protocol/supervisor';
import type { Abilities, Activity } from '../kinds/driver';
import type { SessionRecord } from '../store/record';

/** What a policy may know of a session. */
export interface Facts {
  readonly record: SessionRecord;
  readonly settings: Settings;
  /** For a launch that no client asks for. */
  readonly environment: Environment | undefined;
  readonly can: Abilities;
  /** It has no processes, and none is being started. */
  readonly ended: boolean;
  /** Undefined unless it has a live run whose frames have all been read. */
  readonly activity: Activity | undefined;
}
