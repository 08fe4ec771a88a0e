// MCP servers that fail to start. `claude` says nothing when one does, and gives its error only when asked.
import type { McpServerStatus, SDKControlResponse, SDKSystemMessage } from '@anthropic-ai/claude-agent-sdk';
import { oneLine } from '../../../common/text';
import type { Change } from '../../../protocol/conversation';
import type { Input, SecretField } from '../../../protocol/keeper';
import { requestInput } from '../../claude/control';
import { notice, type Origin } from '../../claude/items';
import type { DirectState } from './state';

const FIRST_WAIT_MS = 500;
/** With waits that double, two minutes. `claude` gives a server 30 s to start. */
const MAX_POLLS = 8;
const ERROR_LENGTH = 500;

/** The status of a server comes with its configuration, whose headers and arguments can hold credentials. */
export const SERVER_CONFIG: SecretField = {
  name: 'config',
  lineType: 'control_response',
  marker: '"request_id":"mcp_status',
};

export function serverStatusInput(answers: number): Input {
  return requestInput(`mcp_status-${answers}`, { subtype: 'mcp_status' });
}

/** How long to wait before asking again; undefined when there is no need. */
export function serverCheckDelay({ servers }: DirectState): number | undefined {
  if (servers?.stale === 'changed') return 0;
  return servers?.stale && servers.answers <= MAX_POLLS ? FIRST_WAIT_MS * 2 ** (servers.answers - 1) : undefined;
}

export function foldServerStatus(state: DirectState, message: SDKControlResponse): DirectState {
  const listed = serversIn(message);
  if (!listed) return state;
  const stale = listed.some(({ status }) => status === 'pending') ? 'starting' : undefined;
  const failed = listed.filter(hasFailed).map(({ name }) => name);
  return { ...state, servers: { answers: (state.servers?.answers ?? 0) + 1, failed, stale } };
}

/** Each turn begins with the servers' states, without their errors. */
export function foldServerStates(state: DirectState, listed: SDKSystemMessage['mcp_servers'] = []): DirectState {
  const { servers } = state;
  // An older Belay began this run, and its keeper would journal the servers' credentials.
  if (!servers) return state;
  const isNews = listed.some((server) => hasFailed(server) && !servers.failed.includes(server.name));
  return isNews ? { ...state, servers: { ...servers, stale: 'changed' } } : state;
}

export function narrateServers({ runId, servers }: DirectState, message: SDKControlResponse, frame: Origin): Change[] {
  const news = serversIn(message)?.filter((server) => hasFailed(server) && !servers?.failed.includes(server.name));
  return (news ?? []).map(({ name, status, error }) => {
    const text =
      status === 'failed'
        ? `The MCP server “${name}” failed: ${oneLine(error ?? 'claude gave no reason', ERROR_LENGTH)}\nType /mcp to reconnect it or turn it off.`
        : `The MCP server “${name}” needs you to sign in. Type /mcp to do that.`;
    return notice({ ...frame, uuid: `${runId}:mcp:${name}` }, 'warning', text);
  });
}

function serversIn({ response }: SDKControlResponse): McpServerStatus[] | undefined {
  if (response.subtype !== 'success' || !response.request_id.startsWith('mcp_status')) return undefined;
  return response.response?.mcpServers as McpServerStatus[] | undefined;
}

function hasFailed({ status }: { status: string }): boolean {
  return status === 'failed' || status === 'needs-auth';
}
