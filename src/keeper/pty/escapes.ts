/* eslint-disable no-control-regex -- Terminal escape sequences are made of control characters. */
import { MIB } from '../../protocol/limits';

/** Past this, what looks like an unfinished sequence is taken for noise and let through. */
const MAX_SEQUENCE_LENGTH = MIB;

/** The start of a CSI, of a string sequence such as an OSC, or of a short escape, reaching to the end of the text. */
const UNFINISHED = /\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\x07\x18\x1a\x1b]*\x1b?|[ -/]*)$/;

const QUERY = new RegExp(
  [
    '\\x1b\\[[>=]?0?c', // device attributes
    '\\x1b\\[\\??\\d+n', // status and cursor position
    '\\x1b\\[\\??\\d+\\$p', // state of a mode
    '\\x1b\\[>0?q', // version
    '\\x1b\\[\\?u', // keyboard protocol
    '\\x1b\\[(?:1[1345689]|2[01])(?:;\\d+)?t', // window reports
    '\\x1bP[$+]q[^\\x1b]*\\x1b\\\\', // settings and capabilities
    '\\x1b\\]\\d+(?:;\\w*)?(?:;\\?)+(?:\\x07|\\x1b\\\\)', // colours and clipboard
  ].join('|'),
  'g',
);

/** Holds back an escape sequence until its end arrives, so that every chunk can stand alone. */
export class WholeSequences {
  private held = '';

  push(chunk: string): string {
    const text = this.held + chunk;
    const start = unfinishedFrom(text);
    this.held = text.slice(start);
    return text.slice(0, start);
  }
}

function unfinishedFrom(text: string): number {
  // A string sequence ends in ESC \, so the last ESC may belong to the one before it.
  const from = Math.max(0, text.lastIndexOf('\x1b', text.lastIndexOf('\x1b') - 1));
  const unfinished = UNFINISHED.exec(text.slice(from));
  return unfinished && unfinished[0].length <= MAX_SEQUENCE_LENGTH ? from + unfinished.index : text.length;
}

/** The keeper's own emulator answers queries. If viewers saw them, each would answer too. */
export function withoutQueries(output: string): string {
  return output.replace(QUERY, '');
}
