// What a panel's page asks for a slash command that Belay carries out itself.
import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import type { SessionMirror } from '../../client/mirror';
import { GetCatalog, SetPermissionMode } from '../../protocol/direct';
import * as requests from '../../protocol/slash-commands';
import type { Route } from '../panel/panel';
import { passOn, route } from '../panel/route';
import { keepingFocus } from '../workbench/focus';
import { resumeNamed } from './resume';
import { takeToTerminal } from './terminal';

export function slashCommandRoutes(client: Client, mirror: SessionMirror): [string, Route][] {
  return [
    passOn(client, GetCatalog),
    passOn(client, requests.ListMcpServers),
    passOn(client, requests.ChangeMcpServer),
    passOn(client, requests.AskSideQuestion),
    passOn(client, requests.ReadPlan),
    passOn(client, requests.GetReport),
    passOn(client, requests.ChangeRule),
    passOn(client, requests.AddFolder),
    passOn(client, requests.RemoveFolder),
    route(requests.EnterPlanMode, ({ id }) => client.deliver(SetPermissionMode, { id, mode: 'plan' as const })),
    route(requests.PickFolder, ({ id }) => pickFolder(mirror.get(id).cwd)),
    route(requests.ResumeNamed, ({ id, name }) => resumeNamed(client, mirror, mirror.get(id).folder, name)),
    route(requests.TakeToTerminal, ({ id, command }) => takeToTerminal(client, id, command)),
    route(requests.RunBelayCommand, async ({ id, command }) => {
      await vscode.commands.executeCommand(`belay.${command}`, id);
    }),
  ];
}

async function pickFolder(cwd: string): Promise<string | undefined> {
  const chosen = await keepingFocus(() =>
    vscode.window.showOpenDialog({
      title: 'Add a Folder for Claude to Work In',
      openLabel: 'Add Folder',
      defaultUri: vscode.Uri.joinPath(vscode.Uri.file(cwd), '..'),
      canSelectFiles: false,
      canSelectFolders: true,
    }),
  );
  return chosen?.[0]?.fsPath;
}
