import { Emitter } from '../common/emitter';
import type { Link } from '../ipc/link';
import { Ping, type Environment } from '../protocol/supervisor';
import type { Home } from '../system/state/home';
import { accountHash } from './claude/environment';
import { agentLinkOf, repointAgentLink } from './ssh-agent';
import type { SessionRecord } from './store/record';

/** A connected client. */
export interface Peer {
  readonly link: Link;
  /** Empty until it has said hello. */
  environment: Environment;
  /** It is a window in Restricted Mode. */
  restricted?: boolean;
}

export class Peers {
  /** The one that said hello last comes last. */
  readonly all = new Set<Peer>();
  private readonly introduced = new Emitter<Peer>();
  readonly onHello = this.introduced.on;
  private readonly left = new Emitter<Peer>();
  readonly onLeave = this.left.on;

  constructor(private readonly home: Home) {}

  add(link: Link): Peer {
    const peer = { link, environment: {} };
    this.all.add(peer);
    link.handle(Ping, () => undefined);
    link.onClose(() => {
      this.all.delete(peer);
      this.pointAgentLink();
      this.left.fire(peer);
    });
    return peer;
  }

  hello(peer: Peer, environment: Environment, restricted?: boolean): void {
    Object.assign(peer, { environment, restricted });
    if (this.all.delete(peer)) this.all.add(peer);
    this.pointAgentLink();
    this.introduced.fire(peer);
  }

  /** Of the newest client that uses this account. */
  environmentOf({ salt, hash }: SessionRecord['account']): Environment | undefined {
    return [...this.all].findLast(({ environment }) => accountHash(environment, salt) === hash)?.environment;
  }

  private pointAgentLink(): void {
    try {
      const link = agentLinkOf(this.home);
      const sockets = [...this.all].flatMap(({ environment }) => environment.SSH_AUTH_SOCK ?? []);
      if (link && sockets.length > 0) repointAgentLink(link, sockets);
    } catch (error) {
      console.error('The link to the SSH agent was not updated:', error);
    }
  }
}
