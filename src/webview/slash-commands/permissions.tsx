import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { messageOf } from '../../protocol/errors';
import {
  ChangeRule,
  GetReport,
  RemoveFolder,
  RULE_BEHAVIORS,
  RULE_FILES,
  type ReportRow,
  type SavedRule,
} from '../../protocol/slash-commands';
import { call } from '../host';
import { Button } from '../ui/controls';
import { Card, Problem, Progress, useLoaded } from './card';
import { Sections } from './report';

export function Permissions(): VNode {
  const [loaded, reload] = useLoaded(() => call(GetReport, { topic: 'permissions' }));
  const [added, setAdded] = useState<SavedRule>({ rule: '', behavior: 'allow', source: 'localSettings' });
  const [isBusy, setBusy] = useState(false);
  const [outcome, setOutcome] = useState<{ warnings?: string[]; error?: string }>({});
  const input = useRef<HTMLInputElement>(null);

  /** One at a time. `work` gives warnings. */
  const change = async (work: () => Promise<string[]>): Promise<void> => {
    if (isBusy) return;
    setBusy(true);
    setOutcome({});
    try {
      setOutcome({ warnings: await work() });
    } catch (error) {
      setOutcome({ error: messageOf(error) });
    }
    await reload();
    setBusy(false);
  };
  const add = async (): Promise<string[]> => {
    const warnings = await call(ChangeRule, { ...added, rule: added.rule.trim(), change: 'add' });
    setAdded((now) => (now.rule === added.rule ? { ...now, rule: '' } : now));
    return warnings;
  };
  const remove = ({ saved, text: path }: ReportRow): Promise<string[]> => {
    // The button that has the keyboard is about to go.
    input.current?.focus();
    return saved ? call(ChangeRule, { ...saved, change: 'remove' }) : call(RemoveFolder, { path });
  };
  const removeButton = (row: ReportRow): VNode | undefined =>
    row.saved || row.isAddedFolder ? (
      <Button
        look="link"
        aria-label={`Remove ${row.text}`}
        aria-disabled={isBusy}
        onClick={() => void change(() => remove(row))}
      >
        Remove
      </Button>
    ) : undefined;
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    if (added.rule.trim()) void change(add);
  };

  return (
    <Card title="Permissions">
      <Progress {...loaded} />
      {loaded.value && <Sections report={loaded.value} actionOf={removeButton} />}
      <form class="choices" aria-label="Add a rule" onSubmit={onSubmit}>
        <Choice
          label="What the rule does"
          options={RULE_BEHAVIORS}
          value={added.behavior}
          onChange={(behavior) => setAdded({ ...added, behavior })}
        />
        <input
          ref={input}
          aria-label="New rule"
          placeholder="Bash(npm test *)"
          value={added.rule}
          onInput={({ currentTarget }) => setAdded({ ...added, rule: currentTarget.value })}
        />
        <Choice
          label="Where it is saved"
          options={RULE_FILES}
          value={added.source}
          onChange={(source) => setAdded({ ...added, source })}
        />
        <Button type="submit" aria-disabled={isBusy}>
          Add Rule
        </Button>
      </form>
      {outcome.error && <Problem text={outcome.error} />}
      {outcome.warnings?.map((text) => (
        <Problem icon="warning" text={text} />
      ))}
    </Card>
  );
}

function Choice<Key extends string>(props: {
  label: string;
  options: Record<Key, string>;
  value: Key;
  onChange: (value: Key) => void;
}): VNode {
  return (
    <select
      aria-label={props.label}
      value={props.value}
      onChange={({ currentTarget }) => props.onChange(currentTarget.value as Key)}
    >
      {Object.entries<string>(props.options).map(([value, text]) => (
        <option value={value}>{text}</option>
      ))}
    </select>
  );
}
