import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PINNED_CLAUDE } from '../../dev/sandbox.mjs';

export const BRIDGE_STAND_IN = join(import.meta.dirname, '../../dev/stand-ins/bridge.mjs');

/** The link that the stand-in gives on its nth spawn. */
export const linkOfSpawn = (n) => `https://claude.ai/code/session_01StandInBridgeNumber${String(n).padStart(3, '0')}`;

/** Makes the stand-in the sandbox's `claude`. Each spawn takes the next play, and the last one is repeated. */
export function playBridge(box, ...plays) {
  box.env.BELAY_CLAUDE = BRIDGE_STAND_IN;
  // Belay sees a machine that is signed in to claude.ai. The real claude behind the stand-in still gets the scripted model.
  const env = {
    ANTHROPIC_BASE_URL: box.model.url,
    ANTHROPIC_AUTH_TOKEN: 'scripted',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
  for (const name of Object.keys(env)) delete box.env[name];
  const plan = { claude: PINNED_CLAUDE, env, plays: plays.length > 0 ? plays : [{}] };
  writeFileSync(join(box.home, 'bridge-plan.json'), JSON.stringify(plan));
}

/** Each spawn of the stand-in so far: its `pid`, its `args` and its `log`. */
export function bridgeSpawns(box) {
  const path = join(box.home, 'bridge-spawns.jsonl');
  const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}
