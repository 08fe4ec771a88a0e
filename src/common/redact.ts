// Each pattern starts at a fixed prefix and ends in one run that cannot fail, so matching is linear in the text.
// That run is `x{16}x*`, because V8 runs out of stack on a long `x{16,}`.
const SECRET = atWordStart(
  /sk-[\w-]{16}[\w-]*/,
  /gh[pousr]_[A-Za-z0-9]{16}[A-Za-z0-9]*/,
  /github_pat_\w{16}\w*/,
  /glpat-[\w-]{16}[\w-]*/,
  /(?:AKIA|ASIA)[A-Z0-9]{16}[A-Z0-9]*/,
  /xox[a-z]-[\w-]{10}[\w-]*/,
);
// A run of letters alone is prose, as in "Bearer authentication", unless it is longer than words get.
const BEARER = /\b(Bearer[ \t]{1,8})(?![A-Za-z]{1,19}(?![\w~+/=-]|\.\w))[\w.~+/=-]{8}[\w.~+/=-]*/gi;
const BRIDGE_LINK = /https:\/\/claude\.ai\/code[/?][^\s"'<>]+/g;
const BRIDGE_ID = atWordStart(/(env|session|cse)_[A-Za-z0-9]{16}[A-Za-z0-9]*/);
// eslint-disable-next-line no-control-regex
const COLOUR = /\x1b\[[\d;:]*[mK]/g;

const MASK = '[redacted]';

/** Masks credentials. It is for display only: ids, hashes and links stay, and the original is what gets copied. */
export function maskSecrets(text: string): string {
  // A tool such as grep colours part of a secret. Text with none keeps its colours.
  const plain = text.replace(COLOUR, '');
  const masked = plain.replace(BEARER, `$1${MASK}`).replace(SECRET, MASK);
  return masked === plain ? text : masked;
}

/** Masks credentials, and also the links and ids that give access to a bridge. For logs and error texts. */
export function redact(text: string): string {
  return maskSecrets(text).replace(BRIDGE_LINK, `https://claude.ai/code/${MASK}`).replace(BRIDGE_ID, `$1_${MASK}`);
}

/** In JSON and in addresses, a word also starts after an escape such as `\n` or `%3D`. */
function atWordStart(...patterns: RegExp[]): RegExp {
  const start = /(?<=^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-Fa-f]{2})/.source;
  return new RegExp(`${start}(?:${patterns.map(({ source }) => source).join('|')})`, 'g');
}
