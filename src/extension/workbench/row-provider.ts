import type * as vscode from 'vscode';
import { Emitter } from '../../common/emitter';

interface Row<Node> {
  node: Node;
  item: vscode.TreeItem;
  children: Row<Node>[];
}

/**
 * Gives a view its rows, and has it redraw only those that changed. While the editor redraws a row it forgets all rows
 * beneath it, and a button pressed on one of those reaches its command without the row.
 */
export class RowProvider<Node extends object> implements vscode.TreeDataProvider<Node> {
  private readonly changed = new Emitter<Node | undefined>();
  readonly onDidChangeTreeData = this.changed.on;
  private roots: Row<Node>[] = [];
  private readonly rows = new WeakMap<Node, Row<Node>>();

  /** Every item must have an id. */
  constructor(
    readonly getTreeItem: (node: Node) => vscode.TreeItem,
    private readonly childrenOf: (node: Node) => Node[] = () => [],
  ) {}

  getChildren(node?: Node): Node[] {
    return (node ? (this.rows.get(node)?.children ?? []) : this.roots).map((row) => row.node);
  }

  show(nodes: Node[]): void {
    const stale: Node[] = [];
    const before = this.roots;
    this.roots = this.update(before, nodes, stale);
    for (const node of areSame(before, this.roots) ? stale : [undefined]) this.redraw(node);
  }

  redraw(node: Node | undefined): void {
    this.changed.fire(node);
  }

  /** The editor knows a row by its node, so a row that stays keeps that object, with new contents. */
  private update(before: Row<Node>[], nodes: Node[], stale: Node[]): Row<Node>[] {
    const known = new Map(before.map((row) => [row.item.id, row]));
    return nodes.map((node) => {
      const item = this.getTreeItem(node);
      const row = known.get(item.id) ?? { node, item, children: [] };
      const children = this.update(row.children, this.childrenOf(node), stale);
      if (!areSame(row.children, children) || JSON.stringify(row.item) !== JSON.stringify(item)) stale.push(row.node);
      Object.assign(row.node, node);
      this.rows.set(row.node, Object.assign(row, { item, children }));
      return row;
    });
  }
}

function areSame(a: unknown[], b: unknown[]): boolean {
  return a.length === b.length && a.every((row, index) => row === b[index]);
}
