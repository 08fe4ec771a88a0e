import { render } from 'preact';
import { PageReady } from '../protocol/panel';
import { App } from './app';
import { call, hostEvents } from './host';
import { watchConnection } from './state/connection';
import { follow } from './state/conversation';
import { facts } from './state/session';
import { addUnsent, keepUnsent } from './state/unsent';
import { focusMessageBox } from './state/view';
import './styles/main.css';

hostEvents.on((event) => {
  if (event.type === 'facts') facts.set(event.facts);
  if (event.type !== 'add') return;
  addUnsent(event.unsent);
  focusMessageBox.fire();
});

render(<App />, document.body);
watchConnection();
void call(PageReady, {}).then((stored) => {
  keepUnsent(facts.value.sessionId, stored);
  return follow();
});
