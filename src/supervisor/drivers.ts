import type { Kind } from '../protocol/session';
import { directDriver } from './direct/driver';
import type { Driver } from './sessions/driver';

export const DRIVERS = { direct: directDriver } as Record<Kind, Driver>;
