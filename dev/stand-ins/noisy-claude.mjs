#!/usr/bin/env node
// The real `claude`, plus output that it cannot be made to print: a message `print FILE` puts that file on stdout first.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { PINNED_CLAUDE } from '../sandbox.mjs';

const claude = spawn(PINNED_CLAUDE, process.argv.slice(2), { stdio: ['pipe', 'pipe', 'inherit'] });
claude.on('close', (code) => process.exit(code ?? 1));
createInterface(claude.stdout).on('line', (line) => process.stdout.write(`${line}\n`));
createInterface(process.stdin)
  .on('line', (line) => {
    const file = /"content":"print (.+?)"/.exec(line)?.[1];
    if (file) process.stdout.write(readFileSync(file));
    claude.stdin.write(`${line}\n`);
  })
  .on('close', () => claude.stdin.end());
