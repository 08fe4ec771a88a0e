import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { plural } from '../../common/text';
import { Button } from './controls';
import { diffLines, type DiffLine } from './diff-lines';
import { piecesOf } from './diff-pieces';
import { Revealed } from './text';

/** About half a screen. */
const FIRST_LINES = 24;
/** As many as render in one go without a stall. */
const MORE_LINES = 500;

const SIGNS: Record<DiffLine['kind'], string> = { added: '+', removed: '−', same: ' ', gap: ' ' };

interface Props {
  before: string;
  after: string;
  /** The texts are whole files, so their line numbers mean something. */
  numbered?: boolean;
  unfolded?: boolean;
}

export function Diff({ before, after, numbered, unfolded }: Props): VNode {
  const lines = useMemo(() => diffLines(before, after), [before, after]);
  const [limit, setLimit] = useState(FIRST_LINES);
  const shown = lines.slice(0, unfolded ? Math.max(limit, MORE_LINES) : limit);
  const pieces = useMemo(() => piecesOf(lines, shown.length, unfolded), [lines, shown.length, unfolded]);
  const hidden = lines.length - shown.length;
  if (lines.length === 0) {
    return <p class="muted">{before === after ? 'The text stays as it is.' : 'Only line endings change.'}</p>;
  }
  return (
    <div class="diff">
      {shown.map(({ kind, number }, index) => (
        <div class={`line ${kind}`}>
          {numbered && <span class="number">{number}</span>}
          <span class="sign">{SIGNS[kind]}</span>
          <span class="content">
            {pieces[index]?.map(({ is, text }) => (
              <span class={is}>
                <Revealed text={text} />
              </span>
            ))}
          </span>
        </div>
      ))}
      {hidden > 0 && (
        <div class="fold">
          <Button look="link" onClick={() => setLimit(shown.length + MORE_LINES)}>
            Show {hidden > MORE_LINES ? `${MORE_LINES} of ` : ''}
            {plural(hidden, 'more line')}
          </Button>
        </div>
      )}
    </div>
  );
}
