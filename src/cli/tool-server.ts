// The MCP server of the editor's tools, on stdio. It passes each call on to a window.
import { createInterface } from 'node:readline';
import { askWindow, listWindows, windowsFor } from '../client/windows';
import { WINDOW_HANDSHAKE_MS } from '../protocol/editor';
import { FIXED_RESULTS, UNKNOWN_METHOD, UseTool, type ToolCall } from '../protocol/editor-tools';
import { BelayError, hasCode, messageOf } from '../protocol/errors';
import { parseJson } from '../system/files';
import { readAsker } from '../system/state/editor-files';
import { Home } from '../system/state/home';
import { withDeadline } from '../system/timing';

/** For all windows together. */
const CALL_MS = WINDOW_HANDSHAKE_MS + UseTool.deadlineMs;
const SILENT = "The editor's window did not answer in time.";

interface McpMessage {
  /** A notification has none. */
  id?: string | number;
  method?: string;
  params?: object;
}

/** Serves until stdin ends. */
export async function serveTools(runFolder: string): Promise<void> {
  for await (const line of createInterface(process.stdin)) {
    const { id, method, params } = (parseJson(line) ?? {}) as McpMessage;
    if (id === undefined || method === undefined) continue;
    const result = method === 'tools/call' ? await resultOf(runFolder, params) : FIXED_RESULTS[method];
    const outcome = result ? { result } : { error: UNKNOWN_METHOD };
    process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...outcome })}\n`);
  }
}

async function resultOf(runFolder: string, params: object | undefined): Promise<object> {
  try {
    return { content: [{ type: 'text', text: await useTool(runFolder, { arguments: {}, ...params } as ToolCall) }] };
  } catch (error) {
    return { content: [{ type: 'text', text: messageOf(error) }], isError: true };
  }
}

/** A window that does not answer is passed over, for as long as the call has time. */
async function useTool(runFolder: string, call: ToolCall): Promise<string> {
  const [home, asker] = [Home.locate(), readAsker(runFolder)];
  const endsAt = Date.now() + CALL_MS;
  let failure = `No editor window has ${asker.folder} open and trusted.`;
  for (const { address } of windowsFor(asker, listWindows(home))) {
    if (Date.now() >= endsAt) break;
    try {
      const answer = await withDeadline(
        askWindow(home, address, UseTool, { asker, call }),
        endsAt - Date.now(),
        SILENT,
      );
      if (answer !== undefined && answer !== null) return answer;
    } catch (error) {
      if (!hasCode(error, 'deadline')) throw error;
      failure = SILENT;
    }
  }
  throw new BelayError(`${failure} Go on without this tool.`);
}
