import type { Plan, Topic, McpChange } from '../../protocol/slash-commands';
import { Store } from '../state/store';

/** What a slash command has to show. */
export type Answer =
  | { is: 'note'; text: string }
  | { is: 'terminal'; command: string; why?: string }
  | { is: 'mcp'; order?: McpOrder }
  | { is: 'report'; topic: Topic }
  | { is: 'plan'; plan: Plan }
  | { is: 'help' | 'tasks' | 'rewind' | 'sideQuestions' };

/** With no `name`, the change is for all servers. */
export interface McpOrder {
  change: McpChange;
  name?: string;
}

export const answer = new Store<Answer | null>(null);

/** The last thing that the user sent, if Belay carried it out. It is in no conversation, so Up recalls it from here. */
export const lastCommand = new Store('');
