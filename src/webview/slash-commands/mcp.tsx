import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { plural } from '../../common/text';
import { messageOf } from '../../protocol/errors';
import { ChangeMcpServer, ListMcpServers, type McpChange, type McpServer } from '../../protocol/slash-commands';
import { call } from '../host';
import { useMask } from '../state/session';
import { Button, Icon } from '../ui/controls';
import { Card, Problem, Progress, useLoaded } from './card';
import type { McpOrder } from './state';
import { TerminalButton } from './terminal-button';

/** `claude` does not say when a server has connected. */
const LOOK_AGAIN_MS = 1_000;

const STATES: Partial<Record<string, [icon: string, words: string]>> = {
  connected: ['pass', 'Connected'],
  pending: ['loading', 'Connecting…'],
  failed: ['error', 'Failed'],
  'needs-auth': ['warning', 'Needs sign-in'],
  disabled: ['circle-slash', 'Off'],
};

/** The states in which a change for all servers touches one. */
const APPLIES: Record<McpChange, string[]> = {
  reconnect: ['connected', 'failed', 'needs-auth'],
  enable: ['disabled'],
  disable: ['connected', 'pending', 'failed', 'needs-auth'],
};

export function McpServers({ order }: { order?: McpOrder }): VNode {
  const [loaded, reload] = useLoaded(() => call(ListMcpServers, {}));
  const [changing, setChanging] = useState<string[]>([]);
  const [problem, setProblem] = useState<string>();
  const servers = loaded.value;

  const apply = async (name: string, change: McpChange): Promise<void> => {
    if (changing.includes(name)) return;
    setChanging((names) => [...names, name]);
    setProblem(undefined);
    await call(ChangeMcpServer, { name, change }).catch((error: unknown) =>
      setProblem(`Could not ${change} ${name}. ${messageOf(error)}`),
    );
    await reload();
    setChanging((names) => names.filter((other) => other !== name));
  };

  const waitingOrder = useRef(order);
  useEffect(() => {
    if (!servers || !waitingOrder.current) return;
    const { name, change } = waitingOrder.current;
    waitingOrder.current = undefined;
    const meant = servers.filter((server) => (name ? server.name === name : APPLIES[change].includes(server.status)));
    if (name && meant.length === 0) setProblem(`No server is called “${name}”.`);
    for (const server of meant) void apply(server.name, change);
  }, [servers]);

  useEffect(() => {
    if (!servers?.some(({ status }) => status === 'pending')) return;
    const timer = setTimeout(() => void reload(), LOOK_AGAIN_MS);
    return () => clearTimeout(timer);
  }, [servers]);

  return (
    <Card title="MCP servers">
      <Progress {...loaded} />
      {problem && <Problem text={problem} />}
      {servers?.length === 0 && (
        <p class="muted">
          There are none. Add one with <code>claude mcp add</code>, and then run <code>/restart</code>.
        </p>
      )}
      <ul>
        {servers?.map((server) => (
          <Server
            key={server.name}
            server={server}
            isChanging={changing.includes(server.name)}
            onChange={(change) => void apply(server.name, change)}
          />
        ))}
      </ul>
    </Card>
  );
}

function Server(props: { server: McpServer; isChanging: boolean; onChange: (change: McpChange) => void }): VNode {
  const { server, isChanging, onChange } = props;
  const { name, status, error, scope, tools } = server;
  const mask = useMask();
  const [icon, words] = STATES[status] ?? ['question', status];
  // A disabled button would drop the keyboard's focus.
  const button = (label: string, change: McpChange): VNode => (
    <Button aria-label={`${label} ${name}`} aria-disabled={isChanging} onClick={() => onChange(change)}>
      {label}
    </Button>
  );
  return (
    <li aria-label={name}>
      <div class="text">
        <Icon name={isChanging ? 'loading' : icon} /> <strong>{name}</strong>{' '}
        <span class="muted">
          {[words, status === 'connected' && plural(tools, 'tool'), scope].filter(Boolean).join(' · ')}
        </span>
        {error && <div>{mask(error)}</div>}
      </div>
      <div class="choices">
        {status === 'needs-auth' && <TerminalButton command="/mcp" label="Sign In in Terminal" />}
        {status !== 'disabled' && button('Reconnect', 'reconnect')}
        {status === 'disabled' ? button('Turn On', 'enable') : button('Turn Off', 'disable')}
      </div>
    </li>
  );
}
