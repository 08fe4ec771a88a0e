import type { Kind } from '../protocol/session';
import { interactiveDriver } from './bridges/interactive';
import { serverDriver } from './bridges/server';
import { directDriver } from './direct/driver';
import type { Driver } from './sessions/driver';
import { terminalDriver } from './terminals/driver';

export const DRIVERS: Record<Kind, Driver> = {
  direct: directDriver,
  server: serverDriver,
  interactive: interactiveDriver,
  terminal: terminalDriver,
};
