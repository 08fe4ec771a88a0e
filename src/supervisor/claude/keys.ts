/** As a control character, and in the two extended keyboard protocols that `claude` turns on. */
// eslint-disable-next-line no-control-regex
const CTRL_Z = /\x1a|\x1b\[(122;5u|27;5;122~)/g;

/** After Ctrl-Z `claude` waits for a shell's `fg`, and there is no shell. On Windows the key is Undo. */
export function withoutSuspend(keys: string): string {
  return process.platform === 'win32' ? keys : keys.replace(CTRL_Z, '');
}
