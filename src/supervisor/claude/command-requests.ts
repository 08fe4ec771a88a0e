// The control requests behind the slash commands that Belay carries out itself.
import type {
  McpServerStatus,
  SDKControlListPermissionRulesResponse,
  SDKSettingsParseError,
} from '@anthropic-ai/claude-agent-sdk';

export interface CommandResponses {
  mcp_status: { mcpServers: McpServerStatus[] };
  mcp_toggle: unknown;
  mcp_reconnect: unknown;
  list_permission_rules: SDKControlListPermissionRulesResponse;
  get_hooks_listing: {
    hooks: { event: string; matcher: string; source: string; commandText: string; disabled?: true }[];
    policy: { allDisabled: boolean; managedOnly: boolean };
    errors?: SDKSettingsParseError[];
  };
  get_status: { sections: { title: string; rows: { label?: string; value: string }[] }[] };
  get_plan: { content?: string; path?: string };
  /** A `synthetic` response is not the model's: it says why there is none. */
  side_question: { response?: string | null; synthetic?: boolean };
}

export type UndeclaredCommandRequest =
  | { subtype: 'side_question'; question: string; history: { question: string; response: string }[] }
  | { subtype: 'get_status' }
  | { subtype: 'get_plan' };
