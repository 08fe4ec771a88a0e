// Trust and Remote Control consent, which `claude` keeps in a file that it and the user both edit.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { lock } from 'proper-lockfile';
import { makePrivateFolder, readText, replaceFile } from '../../ipc/files';
import { BelayError, messageOf } from '../../protocol/errors';
import type { Environment } from '../../protocol/supervisor';
import { homeOf } from './environment';

/** As `claude` has it. The retries add up to a little more. */
const LOCK = { stale: 10_000, realpath: false, retries: { retries: 60, minTimeout: 20, maxTimeout: 250 } };

interface Config {
  remoteDialogSeen?: boolean;
  projects?: Record<string, { hasTrustDialogAccepted?: boolean } | undefined>;
}

export function checkConsent(environment: Environment, folder: string): void {
  const { config } = readConfig(configPath(environment, folder));
  const needs = [
    !isTrusted(config, folder) && `trust the files in ${folder}`,
    config.remoteDialogSeen !== true && 'let claude.ai control Claude Code on this machine',
  ].filter(Boolean);
  if (needs.length === 0) return;
  throw new BelayError(
    `Remote Control needs you to ${needs.join(', and to ')}. Agree to that first (--trust on the command line).`,
    'needs-trust',
  );
}

export function folderIsTrusted(environment: Environment, folder: string): boolean {
  return isTrusted(readConfig(configPath(environment, folder)).config, folder);
}

/** Only for after the user has agreed. Every other key, and the file's layout, is kept. */
export async function recordConsent(environment: Environment, folder: string, remoteControl: boolean): Promise<void> {
  const path = configPath(environment, folder);
  makePrivateFolder(dirname(path));
  const release = await lock(path, { ...LOCK, onCompromised: console.error }).catch((error: unknown) => {
    throw new BelayError(`${path} is locked (${messageOf(error)}). Try again in a moment.`);
  });
  try {
    const { text, config } = readConfig(path);
    const before = JSON.stringify(config);
    const key = keyOf(folder);
    if (!isTrusted(config, folder)) {
      config.projects = { ...config.projects, [key]: { ...config.projects?.[key], hasTrustDialogAccepted: true } };
    }
    if (remoteControl) config.remoteDialogSeen = true;
    if (JSON.stringify(config) === before) return;
    if (text === undefined) replaceFile(path, formatLike('', config));
    else replaceFile(realpathSync(path), formatLike(text, config), statSync(path).mode);
  } finally {
    await release();
  }
}

function configPath(environment: Environment, cwd: string): string {
  return join(resolve(cwd, environment.CLAUDE_CONFIG_DIR || homeOf(environment)), '.claude.json');
}

function readConfig(path: string): { text: string | undefined; config: Config } {
  const text = readText(path);
  try {
    // Trimming also takes off the byte order mark that some editors put first.
    const config: unknown = JSON.parse(text?.trim() ?? '{}');
    if (!isObject(config) || !isObject((config as Config).projects ?? {}))
      throw new Error('it does not hold the usual object');
    return { text, config };
  } catch (error) {
    throw new BelayError(
      `${path} cannot be read (${messageOf(error)}), and was left alone. Repair it, then try again.`,
    );
  }
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A plain subfolder inherits trust; a git repository inside a trusted folder does not. */
function isTrusted(config: Config, folder: string): boolean {
  if (config.projects?.[keyOf(folder)]?.hasTrustDialogAccepted === true) return true;
  return dirname(folder) !== folder && !existsSync(join(folder, '.git')) && isTrusted(config, dirname(folder));
}

function keyOf(folder: string): string {
  return process.platform === 'win32' ? folder.replaceAll('\\', '/') : folder;
}

function formatLike(original: string, config: Config): string {
  const indent = /^[ \t]+(?=")/m.exec(original)?.[0] ?? '  ';
  const text = JSON.stringify(config, undefined, indent) + (original.endsWith('\n') ? '\n' : '');
  return original.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
}
