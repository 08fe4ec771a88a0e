import type { VNode } from 'preact';
import type { PermissionMode, Prompt } from '../../protocol/session';
import type { Answer } from '../../protocol/sessions';
import { Markdown } from '../markdown/markdown';
import { useForm } from '../state/unsent';
import { Button } from '../ui/controls';
import { Card } from './card';

export function PlanCard({ prompt, plan }: { prompt: Prompt; plan?: string }): VNode {
  const [comments = '', setComments] = useForm<string>(prompt.id);
  const sendBack: Answer = {
    behavior: 'deny',
    message: `The user wants you to keep planning.${comments.trim() && ` Their comments:\n\n${comments.trim()}`}`,
  };
  return (
    <Card prompt={prompt} icon="map" title="Go ahead with this plan?">
      {(respond) => (
        <>
          <div class="plan">
            <Markdown text={plan ?? 'Claude has not written a plan down, and asks to leave plan mode.'} />
          </div>
          <textarea
            aria-label="Comments on the plan"
            placeholder="What should change? Claude reads this with any answer."
            rows={2}
            value={comments}
            onInput={(event) => setComments(event.currentTarget.value)}
          />
          <div class="choices">
            <Button
              look={comments ? 'secondary' : 'primary'}
              onClick={() => respond(approval('acceptEdits'), comments)}
            >
              Approve and accept edits
            </Button>
            <Button onClick={() => respond(approval('default'), comments)}>Approve and ask first</Button>
            <Button look={comments ? 'primary' : 'secondary'} onClick={() => respond(sendBack)}>
              Send back
            </Button>
          </div>
        </>
      )}
    </Card>
  );
}

function approval(mode: PermissionMode): Answer {
  return { behavior: 'allow', updatedPermissions: [{ type: 'setMode', mode, destination: 'session' }] };
}
