import type { VNode } from 'preact';
import { useId, useState } from 'preact/hooks';
import { problemWith, type Elicitation, type Field, type FieldValue, type FormContent } from '../../common/elicitation';
import type { Prompt } from '../../protocol/session';
import { isWebAddress } from '../markdown/links';
import { useForm } from '../state/unsent';
import { Button } from '../ui/controls';
import { Revealed } from '../ui/text';
import { Card, Warning, type Respond } from './card';

/** The browser's input for each format of a text. */
const INPUT_TYPES: Partial<Record<string, 'email' | 'url' | 'date' | 'datetime-local'>> = {
  email: 'email',
  uri: 'url',
  date: 'date',
  'date-time': 'datetime-local',
};

export function ElicitationCard({ prompt, asked }: { prompt: Prompt; asked: Elicitation }): VNode {
  const { server, message, url, fields } = asked;
  const [typed = {}, setTyped] = useForm<Partial<FormContent>>(prompt.id);
  const [problem, setProblem] = useState<string>();
  const shown = (field: Field): FieldValue => typed[field.name] ?? startingValue(field);
  const submit = (respond: Respond): void => {
    const answers = fields.map((field): [string, FieldValue?] => [field.name, answerOf(field, shown(field))]);
    const content = Object.fromEntries(answers) as Partial<FormContent>;
    const found = problemWith(content, fields);
    setProblem(found);
    if (!found) respond({ behavior: 'allow', updatedInput: { content } });
  };
  return (
    <Card prompt={prompt} icon="plug" title={['The MCP server “', <Revealed text={server} />, '” asks']}>
      {(respond) => (
        <form
          onSubmit={(event) => {
            event.preventDefault();
            submit(respond);
          }}
        >
          <p class="asked">
            <Revealed text={message} />
          </p>
          {url && <Address url={url} />}
          {fields.map((field) => (
            <Control field={field} value={shown(field)} onChange={(to) => setTyped({ ...typed, [field.name]: to })} />
          ))}
          <div role="alert" hidden={!problem}>
            {problem && <Warning text={problem} />}
          </div>
          <div class="choices">
            <Button look="primary" type="submit">
              {fields.length > 0 ? 'Submit' : 'Continue'}
            </Button>
            <Button onClick={() => respond({ behavior: 'deny' })}>Decline</Button>
          </div>
        </form>
      )}
    </Card>
  );
}

/** The whole address is shown, and only the user opens it. */
function Address({ url }: { url: string }): VNode {
  const text = <Revealed text={url} />;
  return <p class="asked">{isWebAddress(url) ? <a href={url}>{text}</a> : text}</p>;
}

interface ControlProps {
  field: Field;
  value: FieldValue;
  onChange: (value: FieldValue) => void;
}

function Control(props: ControlProps): VNode {
  const { field, value, onChange } = props;
  if (field.options) return <Options {...props} />;
  if (field.type === 'boolean') {
    return (
      <label class="option">
        <input type="checkbox" checked={value === true} onChange={() => onChange(value !== true)} />
        <Caption field={field} />
      </label>
    );
  }
  const isNumber = field.type === 'number' || field.type === 'integer';
  // Preact types the attributes of each kind of input apart, and so takes no choice among kinds.
  const type = (isNumber ? 'number' : (INPUT_TYPES[field.format ?? ''] ?? 'text')) as 'text';
  return (
    <label class="field">
      <Caption field={field} />
      <input
        type={type}
        step={field.type === 'number' ? 'any' : undefined}
        min={field.minimum}
        max={field.maximum}
        minLength={field.minLength}
        maxLength={field.maxLength}
        required={field.required}
        value={String(value)}
        onInput={({ currentTarget }) => onChange(currentTarget.value)}
      />
    </label>
  );
}

function Options({ field, value, onChange }: ControlProps): VNode {
  const name = useId();
  const several = Array.isArray(value) ? value : undefined;
  const choose = (option: string): void =>
    onChange(
      several?.includes(option) ? several.filter((other) => other !== option) : (several?.concat(option) ?? option),
    );
  return (
    <fieldset>
      <legend>
        <Caption field={field} />
      </legend>
      {field.options?.map((option) => (
        <label class="option">
          <input
            type={several ? 'checkbox' : 'radio'}
            name={name}
            checked={several?.includes(option.value) ?? value === option.value}
            onChange={() => choose(option.value)}
          />
          <span>
            <Revealed text={option.label} />
          </span>
        </label>
      ))}
    </fieldset>
  );
}

function Caption({ field: { label, description, required, type } }: { field: Field }): VNode {
  const note = [!required && type !== 'boolean' && '(optional)', description].filter(Boolean).join(' ');
  return (
    <span>
      <Revealed text={label} />{' '}
      <span class="muted">
        <Revealed text={note} />
      </span>
    </span>
  );
}

function startingValue({ type, format, default: given }: Field): FieldValue {
  if (type === 'array') return Array.isArray(given) ? given : [];
  if (type === 'boolean') return given === true;
  const time = new Date(format === 'date-time' ? String(given) : NaN);
  if (isNaN(time.getTime())) return given ?? '';
  // The browser's input takes the local time, to the minute, with no zone.
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** Undefined for a field that is left empty. */
function answerOf({ type, format, required }: Field, value: FieldValue): FieldValue | undefined {
  if (value === '' || (Array.isArray(value) && value.length === 0 && !required)) return undefined;
  if (type === 'number' || type === 'integer') return Number(value);
  return format === 'date-time' ? new Date(String(value)).toISOString() : value;
}
