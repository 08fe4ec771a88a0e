// Commands for a bridge's link and log.
import type { Command } from 'commander';
import { followLog } from '../client/follow';
import { isBridge } from '../common/kinds';
import { BelayError } from '../protocol/errors';
import { client, findSession, print, sessionCommand } from './context';

export function addBridgeCommands(program: Command): void {
  sessionCommand(program, 'link', "print a bridge's link and QR code").action(async (prefix: string) => {
    const { id, link, status, error } = await findBridge(prefix);
    if (!link)
      throw new BelayError(
        `Session ${id} has no link: it is ${status}. ${error ?? (status === 'starting' ? 'Try again in a moment.' : 'Resume it first.')}`,
      );
    await printLink(link);
  });

  sessionCommand(program, 'logs', "print a bridge's log, with links and secrets redacted")
    .option('--follow', 'keep printing as it grows')
    .action(async (prefix: string, { follow }: { follow?: boolean }) => {
      for await (const { text, current } of followLog(client, (await findBridge(prefix)).id)) {
        print(text);
        if (current && !follow) return;
      }
    });
}

export async function printLink(link: string): Promise<void> {
  const { toString } = await import('qrcode');
  // On a terminal it is drawn black on white, whatever the theme. In a file or a pipe it has no colours.
  const code = await toString(link, process.stdout.isTTY ? { type: 'terminal', small: true } : { type: 'utf8' });
  print(`${link}\n`);
  process.stdout.write(`${code}\n`);
}

async function findBridge(prefix: string): ReturnType<typeof findSession> {
  const session = await findSession(prefix);
  if (isBridge(session.kind)) return session;
  throw new BelayError(
    `Session ${session.id} is of kind ${session.kind}, not a bridge. "belay events ${session.id}" shows what has happened to it.`,
  );
}
