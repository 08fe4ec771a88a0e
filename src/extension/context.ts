import type * as vscode from 'vscode';
import type { Client } from '../client/client';
import type { SessionMirror } from '../client/mirror';
import type { Home } from '../system/state/home';

/** What every part of the extension works with. */
export interface Context {
  extension: vscode.ExtensionContext;
  home: Home;
  client: Client;
  mirror: SessionMirror;
}
