import jsQR from 'jsqr';
import { PNG } from 'pngjs';

/** What a camera that cannot read inverted codes would make of the window. */
export async function scan(window) {
  const { data, width, height } = PNG.sync.read(await window.page.screenshot());
  return jsQR(new Uint8ClampedArray(data), width, height, { inversionAttempts: 'dontInvert' })?.data;
}
