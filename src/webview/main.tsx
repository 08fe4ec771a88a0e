import { render } from 'preact';
import { PageReady } from '../protocol/panel';
import { App } from './app';
import { call, hostEvents } from './host';
import { offeredChip } from './state/chip';
import { watchConnection } from './state/connection';
import { follow } from './state/conversation';
import { reportFocus } from './state/focus';
import { facts } from './state/session';
import { addUnsent, keepUnsent } from './state/unsent';
import { focusMessageBox } from './state/view';
import './styles/main.css';

hostEvents.on((event) => {
  if (event.type === 'facts') facts.set(event.facts);
  if (event.type === 'chip') offeredChip.set(event.chip);
  if (event.type === 'add') addUnsent(event.unsent);
  if (event.type === 'add' || event.type === 'focusMessageBox') focusMessageBox.fire();
});

render(<App />, document.body);
watchConnection();
reportFocus();
void call(PageReady, {}).then((stored) => {
  keepUnsent(facts.value.sessionId, stored);
  return follow();
});
