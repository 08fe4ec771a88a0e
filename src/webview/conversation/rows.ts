// From the items of a conversation to the flat list of rows that shows it.
import { byParent, type Items } from '../../common/items';
import type { Item } from '../../protocol/conversation';
import { PART_LENGTH, partsOf, type Part } from '../markdown/parts';
import { todosAfter, type Todo, type ToolItem } from './todos';

export interface Row {
  key: string;
  item: Item;
  /** The subagent calls that it is nested under, outermost first. */
  parents: string[];
  /** Set when the row is one part of a long reply. */
  part?: { text: string; isLast: boolean };
  /** Set for a call that changed the to-do list: the list after it. */
  todos?: Todo[];
  /** How many tools a subagent has called. */
  steps?: number;
  /** Set on the last row of a turn so far: how long the turn took up to there. */
  turnMs?: number;
}

const NO_TODOS: Todo[] = [];

/** Lays conversations out, and remembers enough of the last that a stream's next delta costs little. */
export class Layout {
  private readonly replies = new Map<string, { item: Item; parts: Part[] }>();
  private readonly lists = new WeakMap<Item, { before: Todo[]; after: Todo[] | undefined }>();

  /** A subagent's work follows its call, however the two were interleaved with other work. */
  rowsOf(items: Items): Row[] {
    const children = byParent(items);
    const rows: Row[] = [];
    const addChildren = (parents: string[]): void => {
      let todos = NO_TODOS;
      for (const item of children.get(parents.at(-1)) ?? []) {
        if (item.kind !== 'tool') {
          rows.push(...this.textRows(item, parents));
          continue;
        }
        const list = this.listAfter(todos, item);
        // Of several changes in a row, only the outcome is worth reading.
        if (list && rows.at(-1)?.todos === todos && rows.at(-1)?.parents === parents) rows.pop();
        todos = list ?? todos;
        const steps = children.get(item.id)?.filter(({ kind }) => kind === 'tool').length;
        rows.push({ key: item.id, item, parents, todos: list, steps });
        if (steps !== undefined) addChildren([...parents, item.id]);
      }
    };
    addChildren([]);
    markTurnEnds(rows);
    return rows;
  }

  private textRows(item: Exclude<Item, ToolItem>, parents: string[]): Row[] {
    if (item.kind !== 'user' && !/\S/.test(item.text)) return [];
    if (item.kind !== 'assistant' || item.text.length <= PART_LENGTH) return [{ key: item.id, item, parents }];
    const known = this.replies.get(item.id);
    // A finished reply is cut afresh, as it need not be what was streamed.
    const parts = known?.item === item ? known.parts : partsOf(item.text, item.streaming ? known?.parts : []);
    this.replies.set(item.id, { item, parts });
    return parts.map(({ text }, index) => ({
      key: index === 0 ? item.id : `${item.id}/${index}`,
      item,
      parents,
      part: { text, isLast: index === parts.length - 1 },
    }));
  }

  private listAfter(before: Todo[], item: ToolItem): Todo[] | undefined {
    const known = this.lists.get(item);
    if (known?.before === before) return known.after;
    const after = todosAfter(before, item);
    this.lists.set(item, { before, after });
    return after;
  }
}

/** A turn whose last item is a call or a thought was cut off, so how long it ran is not known. */
function markTurnEnds(rows: Row[]): void {
  let laterTurn: number | undefined;
  for (const row of rows.toReversed()) {
    const { turn, kind } = row.item;
    if (!turn || turn.startedAt === laterTurn) continue;
    if (kind === 'assistant' || kind === 'notice') row.turnMs = turn.elapsedMs;
    laterTurn = turn.startedAt;
  }
}
