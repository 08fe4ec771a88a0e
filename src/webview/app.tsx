import type { VNode } from 'preact';
import { STATUS_LABELS } from '../common/labels';
import { describeWait } from '../common/turn-words';
import { Banners } from './banners';
import { attach } from './composer/attach';
import { Composer } from './composer/composer';
import { Conversation } from './conversation/conversation';
import { CommandAnswer } from './slash-commands/answer';
import { attempt, facts } from './state/session';
import { useStore } from './state/store';

export function App(): VNode {
  const now = useStore(facts);
  const { session } = now;
  return (
    <main onDragOver={claimFiles} onDragEnter={claimFiles} onDrop={dropFiles}>
      {session ? <Conversation session={session} /> : <div class="conversation" />}
      <div class="column dock">
        <div class="banners" aria-live="polite">
          <Banners facts={now} />
        </div>
        <CommandAnswer />
        {(session?.kind ?? 'direct') === 'direct' && <Composer session={session} trusted={now.trusted} />}
      </div>
      <div class="for-screen-readers" role="status">
        {session &&
          `Claude: ${session.waiting ? describeWait(session.waiting, Date.now()) : STATUS_LABELS[session.status]}`}
      </div>
    </main>
  );
}

/** Keeps VS Code from taking a drag of files, which it would open. */
function claimFiles(event: DragEvent): boolean {
  if (!event.dataTransfer?.types.includes('Files')) return false;
  event.preventDefault();
  event.stopPropagation();
  return true;
}

function dropFiles(event: DragEvent): void {
  if (claimFiles(event)) attempt(attach(Array.from(event.dataTransfer?.files ?? [])));
}
