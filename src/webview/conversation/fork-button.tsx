import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Item } from '../../protocol/conversation';
import { OpenFork } from '../../protocol/panel-turns';
import { call } from '../host';
import { attempt } from '../state/session';
import { IconButton } from '../ui/controls';

export function ForkAfterReply({ item: { uuid, parent } }: { item: Item }): VNode | null {
  const [forking, setForking] = useState(false);
  if (!uuid || parent) return null;
  const fork = (): void => {
    if (forking) return;
    setForking(true);
    attempt(call(OpenFork, { messageId: uuid }).finally(() => setForking(false)));
  };
  return <IconButton icon={forking ? 'loading' : 'repo-forked'} label="Fork after this reply" onClick={fork} />;
}
