import type { Kind } from '../../protocol/session';
import { directDriver } from './direct/driver';
import type { Driver } from './driver';
import { interactiveDriver } from './interactive/driver';
import { serverDriver } from './server/driver';
import { terminalDriver } from './terminal/driver';

export const DRIVERS: Record<Kind, Driver> = {
  direct: directDriver,
  server: serverDriver,
  interactive: interactiveDriver,
  terminal: terminalDriver,
};
