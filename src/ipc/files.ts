import { randomBytes } from 'node:crypto';
import { linkSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { hasCode } from '../protocol/errors';

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

export function randomHex(bytes: number): string {
  return randomBytes(bytes).toString('hex');
}

export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: PRIVATE_FOLDER });
}

/** Creates the file whole or not at all. False when it exists: of many who race, exactly one gets true. */
export function createOnce(path: string, text: string): boolean {
  try {
    publish(path, text, PRIVATE_FILE, linkSync);
    return true;
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    throw error;
  }
}

/** Replaces the file so that a reader sees the old text or the new, never a part. */
export function replaceFile(path: string, text: string, mode = PRIVATE_FILE): void {
  publish(path, text, mode, renameSync);
}

function publish(path: string, text: string, mode: number, move: (from: string, to: string) => void): void {
  const draft = `${path}.${randomHex(4)}.tmp`;
  try {
    writeFileSync(draft, text, { mode, flush: true });
    move(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The result of a file operation, or undefined when its file does not exist. */
export function ifExists<Value>(operation: () => Value): Value | undefined {
  try {
    return operation();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

export function readText(path: string): string | undefined {
  return ifExists(() => readFileSync(path, 'utf8'));
}

/** Undefined when the file is missing or holds no JSON. The caller vouches for the type. */
export function readJson(path: string): unknown {
  return parseJson(readText(path) ?? '');
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function listFolder(path: string): string[] {
  return ifExists(() => readdirSync(path)) ?? [];
}
