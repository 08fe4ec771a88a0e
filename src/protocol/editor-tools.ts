// The editor's tools: what `claude` is told of them over MCP, and the request that a window answers.
import * as z from 'zod/mini';
import type { Asker } from './editor';
import { request } from './request';

/** The start of the tools' names, and as a permission rule, all of them. */
export const EDITOR_TOOLS = 'mcp__plugin_belay_editor';

/** How long a window waits for a language server, which may first have to load the project. */
export const TOOL_MS = 15_000;

const Place = z.object({ file: z.string(), line: z.int().check(z.gte(1)), symbol: z.string().check(z.minLength(1)) });
export type Place = z.infer<typeof Place>;

const ToolCall = z.discriminatedUnion('name', [
  z.object({ name: z.literal('diagnostics'), arguments: z.object({ file: z.optional(z.string()) }) }),
  z.object({ name: z.literal('open_files') }),
  z.object({ name: z.enum(['definition', 'references']), arguments: Place }),
]);
export type ToolCall = z.infer<typeof ToolCall>;

/** Null when the window has lost its connection to the user, as a remote one can. */
export const UseTool = request(
  'editor/useTool',
  z.object({ asker: z.custom<Asker>(), call: ToolCall }),
  TOOL_MS + 1_000,
).returns<string | null>();

const file = { type: 'string', description: "Absolute, or relative to the session's folder." };
const place = {
  properties: {
    file,
    line: { type: 'integer', description: 'A line on which the symbol is written. The first is 1.' },
    symbol: { type: 'string', description: 'Its name, as on that line.' },
  },
  required: ['file', 'line', 'symbol'],
};

const TOOLS: Record<ToolCall['name'], [description: string, input: object]> = {
  diagnostics: [
    "Errors and warnings from the language servers in the user's editor: of one file, or without `file`, " +
      'of the open files, those that you have edited, and all that the Problems view lists.',
    { properties: { file } },
  ],
  open_files: [
    "The files that are open in the user's editor, which one is active, and the text that is selected in it.",
    { properties: {} },
  ],
  definition: ["Where a symbol is defined, according to the editor's language server.", place],
  references: ["Where a symbol is used, according to the editor's language server.", place],
};

/** The results of the MCP requests whose answer never changes. */
export const FIXED_RESULTS: Record<string, object> = {
  initialize: {
    protocolVersion: '2025-06-18',
    capabilities: { tools: {} },
    serverInfo: { name: 'belay-editor', version: '1' },
    instructions:
      "Read-only tools of the user's editor: its errors and warnings, the open files and the selection, " +
      'and the definitions and references of a symbol.',
  },
  'tools/list': {
    tools: Object.entries(TOOLS).map(([name, [description, input]]) => ({
      name,
      description,
      inputSchema: { type: 'object', ...input },
      annotations: { readOnlyHint: true, openWorldHint: false },
    })),
  },
  ping: {},
};

export const UNKNOWN_METHOD = { code: -32601, message: 'Method not found' };
