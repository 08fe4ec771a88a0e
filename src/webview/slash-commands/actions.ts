// What the commands of the table do. One that waits for the user runs on its own, so that no message waits with it.
import { PickEffort } from '../../protocol/effort';
import { CopyText, OpenFile, PickModel, RunAction } from '../../protocol/panel';
import * as requests from '../../protocol/slash-commands';
import { call } from '../host';
import { conversation, details } from '../state/conversation';
import { act, attempt, facts } from '../state/session';
import { answer } from './state';

export const show = (is: 'help' | 'tasks' | 'rewind') => (): void => answer.set({ is });
export const note = (text: string) => (): void => tell(text);
export const report = (topic: requests.Topic) => (): void => answer.set({ is: 'report', topic });
export const belay = (command: requests.BelayCommand) => (): void =>
  attempt(call(requests.RunBelayCommand, { command }));

export const signIn = (): void => act('signIn');
export const stop = (): Promise<null> => call(RunAction, { action: 'stop' });

function tell(text: string): void {
  answer.set({ is: 'note', text });
}

export function pickModel(): void {
  const { modelName, model } = details.value;
  attempt(call(PickModel, { current: modelName ?? model ?? undefined }));
}

export function pickEffort(): void {
  attempt(call(PickEffort, { model: details.value.model ?? undefined }));
}

export function resume(name: string): void {
  if (name) attempt(call(requests.ResumeNamed, { name: unquoted(name) }));
  else act('history');
}

export async function addFolder(typed: string): Promise<void> {
  const add = async (path: string | undefined): Promise<void> => {
    if (path) tell(`Claude can work in ${await call(requests.AddFolder, { path })}.`);
  };
  if (typed) await add(unquoted(typed));
  else attempt(call(requests.PickFolder, {}).then(add));
}

export async function copyReply(argument: string): Promise<void> {
  const replies = [...conversation.value.items.values()].flatMap((item) =>
    item.kind === 'assistant' && !item.parent ? item.text : [],
  );
  if (replies.length === 0) throw new Error('There is no reply to copy yet.');
  const text = replies[replies.length - Number(argument || 1)];
  if (text === undefined) throw new Error(`/copy takes a number from 1 to ${replies.length}.`);
  await call(CopyText, { text });
  tell('The reply is on the clipboard.');
}

export function mcp(argument: string): void {
  const [, word, name] = /^(\S+)\s*(.*)$/s.exec(argument) ?? [];
  const change = requests.MCP_CHANGES.find((known) => known === word);
  if (word && !change) throw new Error('/mcp takes reconnect, enable or disable, and then a server’s name or “all”.');
  answer.set({ is: 'mcp', order: change && { change, name: name && name !== 'all' ? unquoted(name) : undefined } });
}

export async function plan(argument: string): Promise<string | undefined> {
  const wasPlanning = facts.value.session?.permissionMode === 'plan';
  if (argument === 'open' || (wasPlanning && !argument)) {
    await showPlan(argument === 'open');
    return undefined;
  }
  await call(requests.EnterPlanMode, {});
  if (!argument) tell('Plan mode is on. Claude changes nothing until you approve its plan.');
  return argument;
}

async function showPlan(inEditor: boolean): Promise<void> {
  const written = await call(requests.ReadPlan, {});
  if (!written) tell('Claude has not written a plan yet.');
  else if (inEditor) await call(OpenFile, { path: written.path });
  else answer.set({ is: 'plan', plan: written });
}

function unquoted(text: string): string {
  return /^(["'])(.+)\1$/s.exec(text)?.[2] ?? text;
}
