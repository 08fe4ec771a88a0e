import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { isInTurn } from '../../common/kinds';
import { oneLine, plural, revealInvisible } from '../../common/text';
import { OpenFile } from '../../protocol/panel';
import { call } from '../host';
import { Markdown } from '../markdown/markdown';
import { attempt, facts, shortPath, useMask } from '../state/session';
import { useSelected } from '../state/store';
import type { Found } from '../state/view';
import { Icon, IconButton, Images } from '../ui/controls';
import { Diff } from '../ui/diff';
import { diffLines } from '../ui/diff-lines';
import { CommandTime, LiveCommand, useCommand } from './command';
import { Fold } from './fold';
import { Output } from './output';
import type { Row } from './rows';
import { countIn, textsOf } from './search';
import type { ToolItem } from './todos';
import { previewOf, shownInputOf, shownResultOf, summaryOf, wasChangedByUser } from './tool-summary';

/** More than the widest panel shows on one line. */
const LINE_LENGTH = 240;

interface Props {
  row: Row;
  item: ToolItem;
  found?: Found;
}

export function ToolCard({ row, item, found }: Props): VNode {
  const { icon, label, subject, isProse, file, description } = summaryOf(item.name, item.input);
  const mask = useMask();
  const command = useCommand(item);
  const summary = (
    <>
      <Icon name={icon} />
      <span class="label">{label}</span>
      {description && <span class="description">{revealInvisible(oneLine(description, LINE_LENGTH))}</span>}
      <span class={isProse ? 'subject' : 'subject code'}>
        {revealInvisible(oneLine(file ? shortPath(file) : subject, LINE_LENGTH))}
      </span>
      {row.steps ? <span class="aside">{plural(row.steps, 'step')}</span> : null}
      <LineCounts item={item} />
      {command && <CommandTime command={command} />}
      <Outcome item={item} />
    </>
  );
  const open = (path: string): void => attempt(call(OpenFile, { path }));
  const action = file && <IconButton icon="go-to-file" label={`Open ${shortPath(file)}`} onClick={() => open(file)} />;
  const preview = oneLine(mask(previewOf(item).slice(0, LINE_LENGTH * 8)), LINE_LENGTH);
  return (
    <Fold
      id={item.id}
      summary={summary}
      action={action}
      preview={preview}
      below={command && !command.background && <LiveCommand command={command} brief />}
    >
      <Body row={row} item={item} found={found} hasOwnOutput={command !== undefined} />
      {command && <LiveCommand command={command} />}
    </Fold>
  );
}

function LineCounts({ item }: { item: ToolItem }): VNode | null {
  const { name, input, result } = item;
  const counts = useMemo(() => {
    const shown = name === 'Edit' ? shownInputOf(name, input) : undefined;
    const kinds = shown?.is === 'diff' ? diffLines(shown.before, shown.after).map(({ kind }) => kind) : [];
    const count = (wanted: string): number => kinds.filter((kind) => kind === wanted).length;
    return kinds.length > 0 && `+${count('added')} −${count('removed')}`;
  }, [input]);
  return counts && !result?.isError && !wasChangedByUser(item) ? <span class="aside">{counts}</span> : null;
}

function Outcome({ item: { result } }: { item: ToolItem }): VNode | null {
  const running = useSelected(facts, ({ session }) => !result && isInTurn(session));
  if (result?.interrupted) return <Icon name="circle-slash" label="Interrupted" />;
  if (result) return result.isError ? <Icon name="error" label="Failed" /> : null;
  return running ? <Icon name="loading" label="Running" /> : <Icon name="circle-slash" label="No result" />;
}

function Body({ row, item, found, hasOwnOutput }: Props & { hasOwnOutput: boolean }): VNode {
  const mask = useMask();
  const input = shownInputOf(item.name, item.input);
  const { description } = summaryOf(item.name, item.input);
  const [inInput, inResult] = useMemo(
    () => [1, 2].map((at) => found && { ...found, nth: found.nth - countIn(textsOf(row).slice(0, at), found.query) }),
    [item, found],
  );
  const { result } = item;
  const output = useMemo(() => shownResultOf(item.name, result), [result]);
  // The result of a successful edit adds nothing to its diff, nor that of a background command to its output.
  const showsResult = result?.text && (result.isError || (input.is !== 'diff' && !hasOwnOutput) || found);
  return (
    <>
      {description && <span class="muted description">{revealInvisible(description)}</span>}
      {wasChangedByUser(item) && (
        <span class="muted">This is what Claude proposed. You changed it before allowing it.</span>
      )}
      {input.is === 'diff' && <Diff before={input.before} after={input.after} unfolded={found !== undefined} />}
      {input.is === 'markdown' && <Markdown text={input.text} />}
      {input.is === 'text' && input.text && <Output text={input.text} title={`${item.name} input`} found={inInput} />}
      {showsResult && <Output text={output} title={`${item.name} output`} mask={mask} found={inResult} />}
      <Images images={result?.images} />
    </>
  );
}
