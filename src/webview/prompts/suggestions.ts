import { modeLabel } from '../../common/labels';
import type { PermissionUpdate } from '../../protocol/session';

const PLACES = new Map([
  ['session', 'For this session only; nothing is saved'],
  ['cliArg', 'For this session only; nothing is saved'],
  ['localSettings', 'Saved for you in this project, in .claude/settings.local.json'],
  ['projectSettings', 'Saved for everyone on this project, in .claude/settings.json'],
  ['userSettings', 'Saved for all your projects, in your Claude Code user settings'],
]);

/** What accepting one of `claude`'s suggestions changes, and where that is kept. */
export function describeSuggestion(update: PermissionUpdate): { what: string; where: string } {
  return { what: effectOf(update), where: PLACES.get(update.destination) ?? `Saved in ${update.destination}` };
}

function effectOf(update: PermissionUpdate): string {
  switch (update.type) {
    case 'setMode':
      return `Switch to “${modeLabel(update.mode)}” mode`;
    case 'addDirectories':
      return `Give access to ${update.directories.join(', ')}`;
    case 'removeDirectories':
      return `Take away access to ${update.directories.join(', ')}`;
    case 'addRules':
    case 'replaceRules':
    case 'removeRules': {
      const rules = update.rules.map(({ toolName, ruleContent }) => toolName + (ruleContent ? `(${ruleContent})` : ''));
      const verb = { addRules: 'Always', replaceRules: 'From now on only', removeRules: 'No longer' }[update.type];
      return `${verb} ${update.behavior} ${rules.join(', ')}`;
    }
    default:
      return JSON.stringify(update);
  }
}
