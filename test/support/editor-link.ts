import { blocksOf, tool, typedText } from '../../dev/scripted-model.mjs';

export const editorTool = (name, input = {}) => tool(`mcp__plugin_belay_editor__${name}`, input);

/** All that the model has been sent from a message of the user's on: results of tools, and what hooks have added. */
export function toldSince(box, text) {
  const { messages } = box.model.requests.at(-1);
  const since = messages.slice(messages.findLastIndex((message) => typedText(message).includes(text)));
  const textsOf = (holder) =>
    blocksOf(holder).flatMap((block) => (block.content ? textsOf(block) : (block.text ?? [])));
  return since.flatMap((message) => (message.role === 'assistant' ? [] : textsOf(message))).join('\n');
}
