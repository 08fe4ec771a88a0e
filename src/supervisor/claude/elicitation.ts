// An MCP server's question as `claude` passes it on, and the answer that it takes.
import type { SDKControlRequest } from '@anthropic-ai/claude-agent-sdk';
import { ELICITATION, elicitationOf, problemWith, type FormContent } from '../../common/elicitation';
import { BelayError } from '../../protocol/errors';
import type { Prompt } from '../../protocol/session';
import type { Answer } from '../../protocol/sessions';

type Request = Extract<SDKControlRequest['request'], { subtype: 'elicitation' }>;

export function elicitationPrompt(id: string, request: Request, askedAt: number): Prompt {
  const { mcp_server_name: server, message: description, url, requested_schema: schema } = request;
  return { id, tool: ELICITATION, input: { server, description, url, schema }, askedAt };
}

/** An Allow has what the user filled in as `content` in its input. One from elsewhere takes the defaults. */
export function elicitationResult(prompt: Prompt, answer: Answer): { action: string; content?: FormContent } {
  if (answer.behavior === 'deny') return { action: 'decline' };
  const { url, fields = [] } = elicitationOf(prompt) ?? {};
  const defaults = Object.fromEntries(fields.map((field) => [field.name, field.default]));
  const content = (answer.updatedInput?.content ?? defaults) as FormContent;
  const problem = problemWith(content, fields);
  if (problem) throw new BelayError(`${problem} Fill in the form in the session's panel, or deny it.`);
  return url ? { action: 'accept' } : { action: 'accept', content };
}
