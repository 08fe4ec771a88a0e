import { expect, test } from 'vitest';
import { findSessionIn } from '../../src/common/find-session';
import { progressOf } from '../../src/common/progress';
import { promptIn } from '../../src/supervisor/claude/prompt-argument';
import { session } from './extension/sessions';

const SESSIONS = [
  { id: 'cafe0001', name: 'Café' },
  { id: 'db000002', name: 'cafe' },
  { id: '00000003', name: 'db' },
  { id: '00000004', name: 'twin' },
  { id: '00000005', name: 'twin' },
];

test.for([
  ['Cafe\u0301', 'cafe0001'],
  ['cafe', 'cafe0001'],
  ['db', '00000003'],
  ['db0', 'db000002'],
])('"%s" names session %s', ([wanted, id]) => expect(findSessionIn(SESSIONS, wanted).id).toBe(id));

test.for([
  ['twin', '00000004, 00000005 are all named "twin"'],
  ['0000', 'Give more of the id'],
  ['Twin', 'There is no session "Twin"'],
  ['', 'There is no session ""'],
])('"%s" names no one session', ([wanted, error]) => expect(() => findSessionIn(SESSIONS, wanted)).toThrow(error));

const HELP = `Options:
  --add-dir <directories...>   More folders
  -d, --debug [filter]         Debug
  --model <model>              The model
  --verbose                    More output`;

test.for([
  [['Fix it'], 'Fix it'],
  [['Fix', 'it', '--model', 'haiku'], 'Fix it'],
  [['--verbose', 'Fix it'], 'Fix it'],
  [['--model', 'haiku', 'Fix it'], 'Fix it'],
  [['--model=haiku', 'Fix it'], 'Fix it'],
  [['--max-turns', '3', 'Fix it'], 'Fix it'],
  [['-d', 'api'], undefined],
  [['--add-dir', 'a', 'b'], undefined],
])('the prompt in %j is %j', ([args, prompt]) => expect(promptIn(args, HELP)).toBe(prompt));

const after = (outcome) => ({ lastTurn: { outcome } });

test.for([
  [{}, 'done'],
  [{ ...after('done'), status: 'exited', live: false }, 'done'],
  [{ ...after('done'), status: 'crashed', live: false }, 'done'],
  [after('interrupted'), 'interrupted'],
  [{ ...after('failed'), status: 'asleep', live: false }, 'failed'],
  [{ ...after('failed'), status: 'working', waiting: {} }, 'working'],
  [{ status: 'crashed', live: false, restartAt: 1 }, 'working'],
  [{ status: 'crashed', live: false, heldBack: true }, 'failed'],
  [{ status: 'error', live: false }, 'failed'],
  [{ movingTo: 'terminal' }, 'working'],
  [{ status: 'needs_input' }, 'needs_user'],
  [{ kind: 'server', status: 'ready', conversations: [{ status: 'working' }] }, 'working'],
])('for a script, %j is %s', ([fields, progress]) => expect(progressOf(session(fields))).toBe(progress));
