import type { Draft } from '../../protocol/panel';

/** Carries out a draft that is one of Belay's own slash commands. False for one that goes to `claude`. */
export function runSlashCommand(draft: Draft): boolean {
  void draft;
  return false;
}
