import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { UNSAVED_REASON } from '../../protocol/editor';
import type { Prompt, ToolInput } from '../../protocol/session';
import { stringIn, summaryOf } from '../conversation/tool-summary';
import { shortPath } from '../state/session';
import { useForm } from '../state/unsent';
import { Button, Icon } from '../ui/controls';
import { isComposing, Revealed } from '../ui/text';
import { Card, Warning, type Respond } from './card';
import { Proposal } from './proposal';
import { describeSuggestion } from './suggestions';

export function PermissionCard({ prompt }: { prompt: Prompt }): VNode {
  const { icon, label, file } = summaryOf(prompt.tool, prompt.input);
  const isProposal = file !== undefined && (prompt.tool === 'Edit' || prompt.tool === 'Write');
  const isCommand = prompt.tool === 'Bash' || prompt.tool === 'PowerShell';
  const title = isProposal ? `${label} ${shortPath(file)}?` : isCommand ? 'Run this command?' : `Use ${prompt.tool}?`;
  return (
    <Card prompt={prompt} icon={icon} title={<Revealed text={title} />}>
      {(respond) => (
        <>
          {isProposal ? <Proposal prompt={prompt} /> : <Input input={prompt.input} isCommand={isCommand} />}
          {prompt.reason && <Reason text={prompt.reason} />}
          <Choices prompt={prompt} respond={respond} />
        </>
      )}
    </Card>
  );
}

function Reason({ text }: { text: string }): VNode {
  if (text === UNSAVED_REASON) return <Warning text={text} />;
  return (
    <p class="muted">
      <Revealed text={text} />
    </p>
  );
}

/** Shows every field in full. A command and its description are shown without their field names. */
function Input({ input, isCommand }: { input: ToolInput; isCommand: boolean }): VNode {
  const [command, description] = isCommand ? [stringIn(input, 'command'), stringIn(input, 'description')] : [];
  const isShown = (name: string): boolean =>
    Boolean(name === 'command' ? command : name === 'description' && description);
  const fields = Object.entries(input).filter(([name]) => !isShown(name));
  const reveal = (value: unknown): ComponentChildren => (
    <Revealed text={typeof value === 'string' ? value : JSON.stringify(value, null, 2)} />
  );
  return (
    <>
      {description && <p>{reveal(description)}</p>}
      {command && <pre class="command">{reveal(command)}</pre>}
      {fields.length > 0 && (
        <dl>{fields.map(([name, value]) => [<dt>{reveal(name)}</dt>, <dd>{reveal(value)}</dd>])}</dl>
      )}
    </>
  );
}

function Choices({ prompt: { id, suggestions = [] }, respond }: { prompt: Prompt; respond: Respond }): VNode {
  const [reason = '', setReason] = useForm<string>(id);
  const [offering, setOffering] = useState(false);
  const deny = (): void => respond({ behavior: 'deny', message: reason.trim() || undefined });
  return (
    <>
      <div class="choices">
        <Button look="primary" onClick={() => respond({ behavior: 'allow' }, reason)}>
          Allow
        </Button>
        {suggestions.length > 0 && (
          <Button aria-expanded={offering} onClick={() => setOffering(!offering)}>
            Always allow <Icon name={offering ? 'chevron-up' : 'chevron-down'} />
          </Button>
        )}
        <Button onClick={deny}>Deny</Button>
        <input
          aria-label="Reason for denying"
          placeholder="Or say what to do instead"
          value={reason}
          onInput={(event) => setReason(event.currentTarget.value)}
          onKeyDown={(event) => event.key === 'Enter' && !isComposing(event) && reason.trim() && deny()}
        />
      </div>
      {offering && (
        <div class="suggestions">
          {suggestions.map((update) => {
            const { what, where } = describeSuggestion(update);
            return (
              <button
                type="button"
                onClick={() => respond({ behavior: 'allow', updatedPermissions: [update] }, reason)}
              >
                <span>
                  <Revealed text={what} />
                </span>
                <span class="muted">{where}</span>
              </button>
            );
          })}
        </div>
      )}
    </>
  );
}
