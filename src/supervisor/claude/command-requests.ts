// The control requests behind the slash commands that Belay carries out itself.
import type { McpServerStatus, SDKControlListPermissionRulesResponse } from '@anthropic-ai/claude-agent-sdk';

export interface CommandResponses {
  mcp_status: { mcpServers: McpServerStatus[] };
  mcp_toggle: unknown;
  mcp_reconnect: unknown;
  list_permission_rules: SDKControlListPermissionRulesResponse;
  side_question: { response?: string | null };
}

export interface UndeclaredCommandRequest {
  subtype: 'side_question';
  question: string;
}
