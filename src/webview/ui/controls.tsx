import type { ButtonHTMLAttributes, RenderableProps, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Image } from '../../protocol/conversation';
import type { ErrorCode } from '../../protocol/errors';
import { CopyText, OpenFile, type Action, type FileLocation } from '../../protocol/panel';
import { call } from '../host';
import { splitAtLocations } from '../markdown/links';
import { act, attempt } from '../state/session';
import { GrowingText } from './text';

/** Long enough to be noticed. */
const COPIED_MS = 1_500;

export function Icon({ name, label }: { name: string; label?: string }): VNode {
  const meaning = label ? ({ role: 'img', 'aria-label': label, title: label } as const) : { 'aria-hidden': true };
  return <span class={`codicon codicon-${name}${name === 'loading' ? ' spin' : ''}`} {...meaning} />;
}

export function TaskIcon({ status }: { status: string }): VNode {
  if (status === 'completed') return <Icon name="pass-filled" label="Done" />;
  if (status === 'in_progress') return <Icon name="circle-large-filled" label="In progress" />;
  return <Icon name="circle-large" label="To do" />;
}

type ButtonProps = ButtonHTMLAttributes & { look?: 'primary' | 'secondary' | 'link' };

export function Button({ look = 'secondary', ...rest }: ButtonProps): VNode {
  return <button type="button" class={look} {...rest} />;
}

export function IconButton({ icon, label, ...rest }: ButtonHTMLAttributes & { icon: string; label: string }): VNode {
  return (
    <button type="button" class="icon" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

/** The buttons in the corner of a text: Copy, and any `children`. */
export function HoverActions({ text, label, children }: RenderableProps<{ text: () => string; label: string }>): VNode {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    const timer = copied ? setTimeout(() => setCopied(false), COPIED_MS) : undefined;
    return () => clearTimeout(timer);
  }, [copied]);
  const copy = (): void => attempt(call(CopyText, { text: text() }).then(() => setCopied(true)));
  return (
    <div class="hover-actions">
      <IconButton icon={copied ? 'check' : 'copy'} label={copied ? 'Copied' : label} onClick={copy} />
      {children}
    </div>
  );
}

export function FileLink({ to, children }: RenderableProps<{ to: FileLocation }>): VNode {
  const open = (event: Event): void => {
    event.preventDefault();
    // VS Code follows every link whose click reaches the page's body.
    event.stopPropagation();
    attempt(call(OpenFile, to));
  };
  return (
    <a href="#" title={`Open ${to.path}`} onClick={open}>
      {children}
    </a>
  );
}

/** Plain text in which each `path:line` is a link. */
export function withFileLinks(plain: string): VNode[] {
  return splitAtLocations(plain).map(({ text, location }) =>
    location ? <FileLink to={location}>{text}</FileLink> : <GrowingText text={text} />,
  );
}

const REMEDIES: Partial<Record<ErrorCode, [label: string, action: Action]>> = {
  'signed-out': ['Sign In', 'signIn'],
  'claude-missing': ['Set Path to claude', 'locateClaude'],
};

/** The button that fixes an error, if there is one. */
export function Remedy({ code }: { code: ErrorCode | null | undefined }): VNode | null {
  const remedy = code && REMEDIES[code];
  return remedy ? <Button onClick={() => act(remedy[1])}>{remedy[0]}</Button> : null;
}

export function Images({ images, onRemove }: { images?: Image[]; onRemove?: (image: Image) => void }): VNode | null {
  if (!images?.length) return null;
  return (
    <div class="images">
      {images.map((image, index) => (
        <span key={index}>
          <img src={`data:${image.mediaType};base64,${image.data}`} alt={`Image ${index + 1}`} />
          {onRemove && <IconButton icon="close" label={`Remove image ${index + 1}`} onClick={() => onRemove(image)} />}
        </span>
      ))}
    </div>
  );
}
