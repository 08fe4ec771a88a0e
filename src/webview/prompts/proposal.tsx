import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { hasCode, messageOf } from '../../protocol/errors';
import { OpenProposal, PreviewProposal, type ProposalPreview } from '../../protocol/panel';
import type { Prompt } from '../../protocol/session';
import { shownInputOf } from '../conversation/tool-summary';
import { call, hostEvents } from '../host';
import { attempt } from '../state/session';
import { useEvent } from '../state/store';
import { Button, Icon } from '../ui/controls';
import { Diff } from '../ui/diff';
import { Warning } from './card';

/** The diff of an Edit or a Write against the real file, or failing that, of the call's own input. */
export function Proposal({ prompt }: { prompt: Prompt }): VNode {
  const preview = usePreview(prompt.id);
  const own = shownInputOf(prompt.tool, prompt.input);
  const warnings = preview?.warnings.map((text) => <Warning text={text} />);
  if (typeof preview?.after !== 'string') {
    return (
      <>
        {own.is === 'diff' && <Diff before={own.before} after={own.after} />}
        {preview && <Warning text="This cannot be shown against the file as it is now, and may not apply." />}
        {warnings}
      </>
    );
  }
  return (
    <>
      <Diff before={preview.before ?? ''} after={preview.after} numbered />
      <div class="choices">
        <Button look="link" onClick={() => attempt(call(OpenProposal, { promptId: prompt.id }))}>
          <Icon name="diff" /> Open in diff editor
        </Button>
        {preview.before === null && <span class="muted">New file</span>}
        {preview.editedByUser && <span class="muted">Includes your changes</span>}
      </div>
      {warnings}
    </>
  );
}

function usePreview(promptId: string): ProposalPreview | undefined {
  const [preview, setPreview] = useState<ProposalPreview>();
  const load = (): void =>
    void call(PreviewProposal, { promptId }).then(setPreview, (error: unknown) => {
      if (hasCode(error, 'already-answered')) return;
      setPreview({ before: null, after: null, editedByUser: false, warnings: [messageOf(error)] });
    });
  useEvent(hostEvents.on, (event) => event.type === 'proposalChanged' && event.promptId === promptId && load());
  useEffect(load, []);
  return preview;
}
