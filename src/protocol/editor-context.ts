// What the user has in front of them in the editor, as it goes with a message.
import * as z from 'zod/mini';

/** About 5,000 tokens. It goes with every message while the selection stays. */
export const MAX_SELECTION_LENGTH = 20_000;

const Path = z.string().check(z.maxLength(4096));
const Ordinal = z.int().check(z.gte(1));

export const EditorContext = z.object({
  /** Absolute, or the name of an untitled document. */
  path: Path,
  /** The session's own copy, when the session works in a worktree and the file is in the main checkout. */
  worktreePath: z.optional(Path),
  selection: z.optional(
    z.object({
      lines: z.tuple([Ordinal, Ordinal]),
      /** In a notebook, the cell that the lines count from. */
      cell: z.optional(Ordinal),
      text: z.string().check(z.maxLength(MAX_SELECTION_LENGTH)),
      /** `text` is only the start of what is selected. */
      truncated: z.optional(z.boolean()),
    }),
  ),
});
export type EditorContext = z.infer<typeof EditorContext>;

/** What went with a message, as its row shows it. */
export interface SentContext {
  path: string;
  lines?: [first: number, last: number];
  cell?: number;
}
