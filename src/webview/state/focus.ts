// The window cannot see where the keyboard is inside a page, and needs that for its keys and for "the last panel used".
import { NoteFocus, type Focus } from '../../protocol/panel';
import { call } from '../host';

export function reportFocus(): void {
  let reported: Focus = 'outside';
  const report = (): void => {
    const within = document.activeElement?.matches('.composer textarea') ? 'messageBox' : 'page';
    const focus = document.hasFocus() ? within : 'outside';
    if (focus !== reported) call(NoteFocus, { focus: (reported = focus) }).catch(console.warn);
  };
  for (const type of ['focus', 'blur']) window.addEventListener(type, report, { capture: true });
  report();
}
