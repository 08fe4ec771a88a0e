import type * as vscode from 'vscode';
import type { Client } from '../client/client';
import type { SessionMirror } from '../client/mirror';

/** What every part of the extension works with. */
export interface Context {
  extension: vscode.ExtensionContext;
  client: Client;
  mirror: SessionMirror;
}
