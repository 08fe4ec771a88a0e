import type { HandlerContext } from './context';

export function serveTurns(context: HandlerContext): void {
  void context;
}
