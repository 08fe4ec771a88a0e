import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { Markdown } from '../markdown/markdown';
import { conversation } from '../state/conversation';
import { facts, useMask } from '../state/session';
import { useEvent, useSelected, useStore } from '../state/store';
import { FileLink } from '../ui/controls';
import { Card } from './card';
import { Help } from './help';
import { McpServers } from './mcp';
import { PastMessages } from './past-messages';
import { Permissions } from './permissions';
import { offerTerminalIfRefused } from './refusals';
import { ReportCard } from './report';
import { parseCommand } from './run';
import { SideAnswers } from './side-answers';
import { answer, type Answer } from './state';
import { Tasks } from './tasks';
import { TerminalButton } from './terminal-button';

/** What the last slash command has to show, above the message box. */
export function CommandAnswer(): VNode {
  const shown = useStore(answer);
  const isHere = useSelected(facts, ({ session }) => session?.kind === 'direct');
  // A command that is run again reads everything anew.
  const key = useMemo(() => crypto.randomUUID(), [shown]);
  useEvent(conversation.onChange, offerTerminalIfRefused);
  return <div aria-live="polite">{shown && isHere && <Content key={key} shown={shown} />}</div>;
}

function Content({ shown }: { shown: Answer }): VNode {
  const mask = useMask();
  switch (shown.is) {
    case 'note':
      return <Card title={shown.text} isBrief />;
    case 'terminal':
      return (
        <Card title={shown.why ?? `/${parseCommand(shown.command).name} works only in Claude Code’s terminal.`} isBrief>
          <p class="muted">The session moves there with the command typed in. Continue Here brings it back.</p>
          <TerminalButton command={shown.command} look="primary" label="Continue in Terminal" />
        </Card>
      );
    case 'plan':
      return (
        <Card title="The plan">
          <Markdown text={shown.plan.text} mask={mask} />
          <FileLink to={{ path: shown.plan.path }}>Open in an editor</FileLink>
        </Card>
      );
    case 'mcp':
      return <McpServers order={shown.order} />;
    case 'report':
      return shown.topic === 'permissions' ? <Permissions /> : <ReportCard topic={shown.topic} />;
    case 'help':
      return <Help />;
    case 'tasks':
      return <Tasks />;
    case 'rewind':
      return <PastMessages />;
    case 'sideQuestions':
      return <SideAnswers />;
  }
}
