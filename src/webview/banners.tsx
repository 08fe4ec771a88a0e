// The banners above the message box: problems with the session or the connection, and background tasks.
import type { ComponentChildren, VNode } from 'preact';
import { hasTerminal } from '../common/kinds';
import { describeFailure } from '../common/turn-words';
import { StopTask } from '../protocol/direct';
import type { Facts } from '../protocol/panel';
import type { Kind, SessionView } from '../protocol/session';
import { call } from './host';
import { disconnected } from './state/connection';
import { conversation, details } from './state/conversation';
import { act, attempt, failure } from './state/session';
import { useSelected, useStore } from './state/store';
import { Button, Icon, IconButton, Remedy } from './ui/controls';

/** The conversation has all of it. */
const ERROR_LENGTH = 200;
const DISCONNECTED =
  'This panel has lost its connection to Belay, and no longer shows what Claude does. ' +
  'If that lasts, run “Developer: Reload Window”. Claude keeps running, and what you have written is kept.';
const WHEREABOUTS: Record<Kind, string | undefined> = {
  direct: undefined,
  terminal: 'This conversation continues in a terminal.',
  interactive: 'This conversation continues on your phone, in claude.ai and in a terminal.',
  server: 'This conversation continues in claude.ai.',
};

export function Banners({ facts: { session, link, linkError, trusted } }: { facts: Facts }): VNode {
  const failed = useStore(failure);
  const unreadable = useSelected(conversation, ({ error }) => error);
  const tasks = useSelected(details, ({ backgroundTasks }) => backgroundTasks);
  // Every other banner would be out of date, and its buttons would not work.
  if (useStore(disconnected)) return <Banner icon="warning" text={DISCONNECTED} />;
  return (
    <>
      {link === 'reconnecting' && <Banner icon="loading" text="Reconnecting… Claude keeps running." />}
      {link === 'failed' && (
        <Banner icon="error" text={linkError}>
          <Button onClick={() => act('reconnect')}>Try Again</Button>
        </Banner>
      )}
      {link === 'off' && <Banner icon="info" text="Belay has been removed from this machine." />}
      {link === 'connected' && !session && <Banner icon="info" text="This session has been forgotten." />}
      {link === 'connected' && unreadable && <Banner icon="error" text={unreadable} />}
      {!trusted && (
        <Banner icon="shield" text="Trust this workspace to send messages and answer prompts.">
          <Button onClick={() => act('trust')}>Manage Trust</Button>
        </Banner>
      )}
      {session && (session.failure ? <FailureBanner session={session} /> : <SessionBanner session={session} />)}
      {tasks.map(({ id, description }) => (
        <Banner key={id} icon="loading" text={`In the background: ${description}`}>
          <Button aria-label={`Stop ${description}`} onClick={() => attempt(call(StopTask, { taskId: id }))}>
            Stop
          </Button>
        </Banner>
      ))}
      {failed && (
        <Banner icon="error" text={failed}>
          <IconButton icon="close" label="Dismiss error" onClick={() => failure.set(null)} />
        </Banner>
      )}
    </>
  );
}

function FailureBanner({ session }: { session: SessionView }): VNode {
  const signedOut = session.failure === 'signed_out';
  return (
    <Banner icon="flame" text={`The turn failed. ${describeFailure(session, ERROR_LENGTH) ?? ''}`}>
      <Remedy code={signedOut ? 'signed-out' : session.errorCode} />
      {session.failure !== 'blocked' && (
        <Button look="primary" onClick={() => act('retry')}>
          Retry
        </Button>
      )}
      <IconButton icon="close" label="Dismiss failure" onClick={() => act('dismiss')} />
    </Banner>
  );
}

function SessionBanner({ session }: { session: SessionView }): VNode | null {
  const text = [session.error, situationOf(session)].filter(Boolean).join(' ');
  if (!text) return null;
  const isOrphan = session.status === 'orphan';
  const offersResume = isOrphan || session.heldBack || (!session.live && !session.wakesOnMessage);
  return (
    <Banner icon={session.error ? 'error' : 'info'} text={text}>
      <Remedy code={session.errorCode} />
      {isOrphan && <Button onClick={() => act('kill')}>Kill</Button>}
      {(session.heldBack || session.restartAt !== null) && <Button onClick={() => act('stop')}>Stop</Button>}
      {hasTerminal(session.kind) && session.movingTo === null && <WaysBack session={session} />}
      {offersResume && (
        <Button look="primary" onClick={() => act('resume')}>
          Resume
        </Button>
      )}
    </Banner>
  );
}

/** For a conversation that has moved out of the panel. */
function WaysBack({ session: { live, link } }: { session: SessionView }): VNode {
  return (
    <>
      {link && <Button onClick={() => act('showQrCode')}>Show QR Code</Button>}
      {live && <Button onClick={() => act('open')}>Show Terminal</Button>}
      <Button look={live ? 'primary' : 'secondary'} onClick={() => act('continueHere')}>
        Continue Here
      </Button>
    </>
  );
}

function situationOf(session: SessionView): string | undefined {
  const { kind, status, live, error, exitCode, restartAt, heldBack, wakesOnMessage } = session;
  if (session.waiting && !error) return undefined;
  if (restartAt !== null) return `Belay resumes this session at ${new Date(restartAt).toLocaleTimeString()}.`;
  if (heldBack) return 'Claude was cut off in the middle of a turn. Resume continues it.';
  if (error) return undefined;
  if (status === 'orphan') return 'Claude is still running, but Belay can no longer reach it.';
  if (live) return WHEREABOUTS[kind];
  if (wakesOnMessage) return undefined;
  if (status === 'exited') return 'This session is stopped.';
  return `Claude ended unexpectedly${exitCode === null ? '' : `, with exit code ${exitCode}`}.`;
}

function Banner({ icon, text, children }: { icon: string; text?: string; children?: ComponentChildren }): VNode {
  return (
    <div class="banner">
      <Icon name={icon} />
      <span class="text">{text}</span>
      {children}
    </div>
  );
}
