import MarkdownIt from 'markdown-it';

/** HTML in a reply is text. Only addresses with a scheme become links, since `main.py` is a domain name too. */
export const parser = new MarkdownIt({ html: false, linkify: true, breaks: true });
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

/** Takes the `[ ]` or `[x]` off a list item's text, and notes it on the item as `task`. */
parser.core.ruler.push('tasks', ({ tokens }) => {
  tokens.forEach((item, index) => {
    const first = item.type === 'list_item_open' ? tokens[index + 2]?.children?.[0] : undefined;
    const mark = first?.type === 'text' ? /^\[([ xX])\] /.exec(first.content) : null;
    if (!first || !mark) return;
    first.content = first.content.slice(mark[0].length);
    item.attrSet('task', mark[1] === ' ' ? 'open' : 'done');
  });
});

/** The text that each block shows, without its markup. */
export function plainBlocksOf(markdown: string): string[] {
  return parser
    .parse(markdown, {})
    .map(({ children, content }) => children?.map((child) => child.content).join('') ?? content)
    .filter(Boolean);
}
