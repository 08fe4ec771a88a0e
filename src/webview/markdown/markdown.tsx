// Markdown becomes elements token by token, never through HTML, so nothing in a reply can run or load.
import type { Token } from 'markdown-it';
import { h, type ComponentChildren, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { FileLink, Icon, TaskIcon, withFileLinks } from '../ui/controls';
import { GrowingText } from '../ui/text';
import { CodeBlock } from './code-block';
import { isWebAddress, locationInCode, locationInLink } from './links';
import { parser } from './parser';

interface Props {
  text: string;
  streaming?: boolean;
  mask?: (text: string) => string;
  /** The whole of what `text` is a part of. */
  whole?: () => string;
}

interface Options {
  /** The token that a stream is adding to. */
  growing?: Token;
  originalOf: (block: Token) => string;
  inLink?: boolean;
}

export function Markdown({ text, streaming, mask, whole }: Props): VNode {
  return useMemo(() => {
    // Masking comes first, since Markdown can split a key at its underscores.
    const tokens = parser.parse(mask?.(text) ?? text, {});
    const growing = streaming ? tokens.findLast(({ nesting }) => nesting === 0) : undefined;
    const originalOf = (block: Token): string =>
      wholeCode(codeBlocksIn(text)[tokens.filter(isCode).indexOf(block)] ?? block.content, whole?.() ?? text);
    return <div class="markdown">{renderAll(tokens.values(), { growing, originalOf })}</div>;
  }, [text, streaming, mask]);
}

/** Takes tokens up to the one that closes the current element. */
function renderAll(tokens: Iterator<Token>, options: Options): ComponentChildren[] {
  const children = [];
  for (let next = tokens.next(); !next.done && next.value.nesting !== -1; next = tokens.next()) {
    const token = next.value;
    const inner = token.type === 'link_open' ? { ...options, inLink: true } : options;
    children.push(token.nesting === 1 ? element(token, renderAll(tokens, inner)) : leaf(token, options));
  }
  return children;
}

function element(token: Token, children: ComponentChildren[]): ComponentChildren {
  const attribute = (name: string): string => String(token.attrGet(name) ?? '');
  if (token.hidden) return children;
  switch (token.type) {
    case 'link_open':
      return link(attribute('href'), children);
    case 'ordered_list_open':
      return <ol start={Number(attribute('start') || 1)}>{children}</ol>;
    case 'list_item_open': {
      const task = attribute('task');
      return (
        <li class={task ? 'task' : undefined}>
          {task && <TaskIcon status={task === 'done' ? 'completed' : task} />}
          {children}
        </li>
      );
    }
    case 'table_open':
      return (
        <div class="table" tabIndex={0}>
          <table>{children}</table>
        </div>
      );
    case 'th_open':
    case 'td_open':
      return h(token.tag, { class: attribute('style').replace('text-align:', 'align-') }, children);
    default:
      return h(token.tag, null, children);
  }
}

function leaf(token: Token, options: Options): ComponentChildren {
  const text = token.content;
  switch (token.type) {
    case 'inline':
      return renderAll((token.children ?? []).values(), options);
    case 'fence':
    case 'code_block':
      return (
        <CodeBlock
          code={text.replace(/\n$/, '')}
          language={token.info.trim().split(/\s/)[0] ?? ''}
          growing={token === options.growing}
          original={() => options.originalOf(token)}
        />
      );
    case 'code_inline': {
      const location = options.inLink ? undefined : locationInCode(text);
      return <code>{location ? <FileLink to={location}>{text}</FileLink> : text}</code>;
    }
    case 'image': {
      const label = [<Icon name="file-media" />, ` ${text || 'Image'}`];
      return options.inLink ? label : link(String(token.attrGet('src')), label);
    }
    case 'softbreak':
    case 'hardbreak':
      return <br />;
    case 'hr':
      return <hr />;
    default:
      return options.inLink ? <GrowingText text={text} /> : withFileLinks(text);
  }
}

function link(href: string, children: ComponentChildren): ComponentChildren {
  if (isWebAddress(href)) {
    return (
      <a href={href} title={href}>
        {children}
      </a>
    );
  }
  const location = locationInLink(parser.normalizeLinkText(href));
  return location ? <FileLink to={location}>{children}</FileLink> : children;
}

/** The block that holds this code, which is more than the code when a long reply was cut inside it. */
function wholeCode(code: string, whole: string): string {
  const blocks = codeBlocksIn(whole);
  const block = blocks.includes(code) ? code : blocks.find((content) => content.includes(code));
  return (block ?? code).replace(/\n$/, '');
}

function codeBlocksIn(text: string): string[] {
  return parser
    .parse(text, {})
    .filter(isCode)
    .map(({ content }) => content);
}

function isCode({ tag }: Token): boolean {
  return tag === 'code';
}
