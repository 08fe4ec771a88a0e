// An MCP server's question to the user: a form, or an address to open. It is a prompt with this as its input.
import * as z from 'zod/mini';
import type { Prompt } from '../protocol/session';

/** In a prompt's `tool`. An MCP server's own tools all start with `mcp__`. */
export const ELICITATION = 'Elicitation';

/** A server's schema is not to be relied on, and one odd part must not hide the rest. */
const lenient = <Schema extends z.ZodMiniType>(schema: Schema): z.ZodMiniCatch<z.ZodMiniOptional<Schema>> =>
  z.catch(z.optional(schema), undefined as never);

const [Text, Bound] = [lenient(z.string()), lenient(z.number())];
const Titled = lenient(z.array(z.object({ const: z.string(), title: Text })));
const Choices = z.object({
  enum: lenient(z.array(z.string())),
  enumNames: lenient(z.array(z.string())),
  oneOf: Titled,
  anyOf: Titled,
});
const Value = z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]);
const Property = z.extend(Choices, {
  ...{ type: Text, title: Text, description: Text, format: Text, default: lenient(Value), items: lenient(Choices) },
  ...{ minimum: Bound, maximum: Bound, minLength: Bound, maxLength: Bound, minItems: Bound, maxItems: Bound },
});
const Input = z.object({
  server: z.string(),
  /** Under this name, since that is what a view of any prompt shows first. */
  description: z.string(),
  url: Text,
  schema: lenient(
    z.object({ properties: z.record(z.string(), z.catch(Property, {})), required: lenient(z.array(z.string())) }),
  ),
});

export type FieldValue = z.infer<typeof Value>;
export type FormContent = Record<string, FieldValue>;

export interface Field extends z.infer<typeof Property> {
  name: string;
  label: string;
  required: boolean;
  options?: { value: string; label: string }[];
}

export interface Elicitation {
  server: string;
  message: string;
  url?: string;
  fields: Field[];
}

export function elicitationOf({ tool, input }: Pick<Prompt, 'tool' | 'input'>): Elicitation | undefined {
  const asked = tool === ELICITATION ? Input.safeParse(input).data : undefined;
  if (!asked) return undefined;
  const { schema, description: message, ...rest } = asked;
  const fields = Object.entries(schema?.properties ?? {}).map(([name, property]) => ({
    ...property,
    name,
    label: property.title ?? name,
    required: schema?.required?.includes(name) ?? false,
    options: optionsOf(property.items ?? property),
  }));
  return { ...rest, message, fields };
}

/** What is wrong with an answer. `claude` passes any on to the server unchecked. */
export function problemWith(content: Partial<FormContent>, fields: Field[]): string | undefined {
  for (const { name, label, required, minItems = 0, maxItems = Infinity } of fields) {
    const value = content[name];
    if (value === undefined && required) return `“${label}” needs an answer.`;
    if (Array.isArray(value) && value.length < minItems) return `“${label}” takes at least ${minItems}.`;
    if (Array.isArray(value) && value.length > maxItems) return `“${label}” takes at most ${maxItems}.`;
  }
  return undefined;
}

function optionsOf({ enum: values, enumNames, oneOf, anyOf }: z.infer<typeof Choices>): Field['options'] {
  const titled = (oneOf ?? anyOf)?.map((option) => ({ value: option.const, label: option.title ?? option.const }));
  return titled ?? values?.map((value, index) => ({ value, label: enumNames?.[index] ?? value }));
}
