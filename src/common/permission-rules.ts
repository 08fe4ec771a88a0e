import * as z from 'zod/mini';

const Rules = z.catch(z.array(z.unknown()), []);
const Settings = z.object({ permissions: z.object({ deny: Rules, ask: Rules }) });

/** The rules in a settings file of Claude Code that forbid something, or have it ask first. */
export function limitingRules(settings: unknown): string[] {
  const { deny = [], ask = [] } = Settings.safeParse(settings).data?.permissions ?? {};
  return [...deny, ...ask].filter((rule) => typeof rule === 'string');
}
