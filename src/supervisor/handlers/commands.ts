import type { HandlerContext } from './context';

export function serveCommands(context: HandlerContext): void {
  void context;
}
