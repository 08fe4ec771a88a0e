import type { RenderableProps, VNode } from 'preact';
import { GetReport, type Report, type ReportRow, type Topic } from '../../protocol/slash-commands';
import { call } from '../host';
import { useMask } from '../state/session';
import { FileLink } from '../ui/controls';
import { Revealed } from '../ui/text';
import { Card, Problem, Progress, useLoaded } from './card';
import { TerminalButton } from './terminal-button';

const TOPICS = {
  hooks: { title: 'Hooks', none: 'There are none. Add one to settings.json, or ask Claude to.' },
  memory: { title: 'Memory', none: 'Claude has read no CLAUDE.md. /init writes one.' },
  status: { title: 'Status', none: 'Claude Code gave none.' },
};

export function ReportCard({ topic }: { topic: Exclude<Topic, 'permissions'> }): VNode {
  const [loaded] = useLoaded(() => call(GetReport, { topic }));
  const { title, none } = TOPICS[topic];
  const report = loaded.value;
  return (
    <Card title={title}>
      <Progress {...loaded} />
      {report && <Sections report={report} />}
      {report?.sections.every(({ rows }) => rows.length === 0) && <p class="muted">{none}</p>}
      {topic === 'memory' && <TerminalButton command="/memory" label="More in Terminal" />}
    </Card>
  );
}

export function Sections(props: { report: Report; actionOf?: (row: ReportRow) => VNode | undefined }): VNode {
  const { report, actionOf } = props;
  return (
    <>
      {report.warnings.map((text) => (
        <Problem icon="warning" text={text} />
      ))}
      {report.sections
        .filter(({ rows }) => rows.length > 0)
        .map(({ title, rows }) => (
          <div key={title}>
            <h3>{title}</h3>
            <ul aria-label={title}>
              {rows.map((row) => (
                <Row row={row}>{actionOf?.(row)}</Row>
              ))}
            </ul>
          </div>
        ))}
    </>
  );
}

function Row({ row: { label, text, source, file }, children }: RenderableProps<{ row: ReportRow }>): VNode {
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
      {children}
    </li>
  );
}
