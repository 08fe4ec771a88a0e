import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { modeLabel } from '../../common/labels';
import { GetReport, RemoveFolder, type ReportRow, type Topic } from '../../protocol/slash-commands';
import { call } from '../host';
import { act, attempt, facts, useMask } from '../state/session';
import { useSelected } from '../state/store';
import { focusMessageBox } from '../state/view';
import { Button, FileLink } from '../ui/controls';
import { Revealed } from '../ui/text';
import { Card, Problem, Progress, useLoaded } from './card';
import { TerminalButton } from './terminal-button';

/** With `editable`, the terminal has a form that changes them. */
const TOPICS: Record<Topic, { title: string; none?: string; editable?: true }> = {
  permissions: { title: 'Permissions', editable: true },
  hooks: { title: 'Hooks', none: 'There are none. Add one to settings.json, or ask Claude to.' },
  memory: { title: 'Memory', none: 'Claude has read no CLAUDE.md. /init writes one.', editable: true },
  status: { title: 'Status' },
};

export function ReportCard({ topic }: { topic: Topic }): VNode {
  const [loaded, reload] = useLoaded(() => call(GetReport, { topic }));
  const [removed, setRemoved] = useState<string[]>([]);
  const mode = useSelected(facts, ({ session }) => session?.permissionMode ?? 'default');
  const { title, none, editable } = TOPICS[topic];
  const sections = loaded.value?.sections.filter(({ rows }) => rows.length > 0);
  const remove = async (path: string): Promise<void> => {
    focusMessageBox.fire();
    await call(RemoveFolder, { path });
    await reload();
    setRemoved((paths) => [...paths, path]);
  };
  return (
    <Card title={title}>
      <Progress {...loaded} />
      {loaded.value?.warnings.map((text) => (
        <Problem icon="warning" text={text} />
      ))}
      {sections?.length === 0 && <p class="muted">{none}</p>}
      {sections?.map(({ title, rows }) => (
        <div key={title}>
          <h3>{title}</h3>
          <ul aria-label={title}>
            {rows.map((row) => (
              <Row
                row={removed.includes(row.text) ? { ...row, source: 'Until the session restarts' } : row}
                onRemove={() => attempt(remove(row.text))}
              />
            ))}
          </ul>
        </div>
      ))}
      {editable && sections && (
        <div class="choices">
          {topic === 'permissions' && <Button onClick={() => act('pickMode')}>Mode: {modeLabel(mode)}</Button>}
          <TerminalButton command={`/${topic}`} label="Edit in Terminal" />
        </div>
      )}
    </Card>
  );
}

function Row({ row, onRemove }: { row: ReportRow; onRemove: () => void }): VNode {
  const { label, text, source, file, removable } = row;
  const mask = useMask();
  return (
    <li>
      <div class="text">
        {label && <span class="muted">{label} </span>}
        <span class="literal">
          <Revealed text={mask(text)} />
        </span>
      </div>
      {file ? <FileLink to={{ path: file }}>{source}</FileLink> : source && <span class="muted">{source}</span>}
      {removable && (
        <Button look="link" aria-label={`Remove ${text}`} onClick={onRemove}>
          Remove
        </Button>
      )}
    </li>
  );
}
