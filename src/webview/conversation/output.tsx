import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { revealControls } from '../../common/text';
import { KIB, MIB } from '../../protocol/limits';
import { OpenText } from '../../protocol/panel';
import { call } from '../host';
import { attempt } from '../state/session';
import type { Found } from '../state/view';
import { Button, HoverActions, withFileLinks } from '../ui/controls';
import { excerptOf } from './excerpt';

interface Props {
  text: string;
  /** Names the editor that shows all of it. */
  title: string;
  look?: 'code' | 'prose';
  mask?: (text: string) => string;
  found?: Found;
}

/** Plain text of any length: its start, more on request, and all of it in an editor. */
export function Output({ text, title, look = 'code', mask, found }: Props): VNode {
  const [unfolded, setUnfolded] = useState(false);
  const excerpt = useMemo(() => excerptOf(text, unfolded, found), [text, unfolded, found]);
  const pieces = useMemo(() => {
    const plain = revealControls(excerpt.text);
    return withFileLinks(mask?.(plain) ?? plain);
  }, [excerpt.text, mask]);
  const openAll = (): void => attempt(call(OpenText, { title, text: mask?.(text) ?? text }));
  return (
    <div class={`output ${look}`}>
      <div class="content">{pieces}</div>
      {(excerpt.isPartial || unfolded) && (
        <div class="fold">
          <Button look="link" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
            {unfolded ? 'Show less' : 'Show more'}
          </Button>
          <Button look="link" onClick={openAll}>
            Open all in an editor ({sizeOf(text)})
          </Button>
        </div>
      )}
      {look === 'code' && <HoverActions text={() => text} label="Copy" />}
    </div>
  );
}

function sizeOf({ length }: string): string {
  return length < MIB ? `${Math.ceil(length / KIB)} KB` : `${(length / MIB).toFixed(1)} MB`;
}
