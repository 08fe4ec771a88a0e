import hljs from 'highlight.js/lib/common';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { HoverActions } from '../ui/controls';
import { GrowingText } from '../ui/text';

/** Highlighting more at once would stall the page. */
const MAX_HIGHLIGHTED = 12_000;

interface Props {
  code: string;
  language: string;
  /** It is still being written, and is highlighted when done. */
  growing: boolean;
  /** What Copy takes: the code unmasked, and whole if only a part of it is here. */
  original: () => string;
}

export function CodeBlock({ code, language, growing, original }: Props): VNode {
  const html = useMemo(() => {
    if (growing || code.length > MAX_HIGHLIGHTED || !hljs.getLanguage(language)) return undefined;
    // The highlighter escapes the code, and adds nothing but its own spans.
    return { __html: hljs.highlight(code, { language, ignoreIllegals: true }).value };
  }, [code, language, growing]);
  return (
    <div class="code-block">
      <pre tabIndex={0}>
        {html ? (
          <code key="highlighted" dangerouslySetInnerHTML={html} />
        ) : (
          <code>
            <GrowingText text={code} />
          </code>
        )}
      </pre>
      <HoverActions text={original} label="Copy code" />
    </div>
  );
}
