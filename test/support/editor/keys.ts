import { contributes } from '../../../package.json';

/** A command's key, as Playwright spells it. */
export function keyOf(name) {
  const { key, mac } = contributes.keybindings.find(({ command }) => command === `belay.${name}`);
  const names = { ctrl: 'Control', cmd: 'Meta' };
  const spell = (part) =>
    names[part] ?? (part.length === 1 ? `Key${part.toUpperCase()}` : part[0].toUpperCase() + part.slice(1));
  return (process.platform === 'darwin' ? mac : key).split('+').map(spell).join('+');
}
