import type { Home } from '../../system/state/home';
import type { Clock } from '../../system/timing';
import type { Processes } from '../engine/processes';
import type { Store } from '../store/store';

/** What the lifecycle needs from outside. Tests run it with a clock and processes of their own. */
export interface Services {
  home: Home;
  generation: number;
  store: Store;
  clock: Clock;
  processes: Processes;
}
