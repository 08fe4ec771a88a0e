// Each pattern starts at a fixed prefix and ends in one run that cannot fail, so matching is linear in the text.
const SECRET = new RegExp(
  '(?<![A-Za-z0-9])(?:' +
    [
      'sk-[\\w-]{16,}',
      'gh[pousr]_[A-Za-z0-9]{16,}',
      'github_pat_\\w{16,}',
      'glpat-[\\w-]{16,}',
      '(?:AKIA|ASIA)[A-Z0-9]{16,}',
      'xox[a-z]-[\\w-]{10,}',
    ].join('|') +
    ')',
  'g',
);
// A run of letters alone is prose, as in "Bearer authentication", unless it is longer than words get.
const BEARER = /\b(Bearer[ \t]{1,8})(?![A-Za-z]{1,19}(?![\w~+/=-]|\.\w))[\w.~+/=-]{8,}/gi;
const BRIDGE_LINK = /https:\/\/claude\.ai\/code[/?][^\s"'<>]+/g;
const BRIDGE_ID = /(?<![A-Za-z0-9])(env|session|cse)_[A-Za-z0-9]{16,}/g;

const MASK = '[redacted]';

/** Masks credentials. It is for display only: ids, hashes and links stay, and the original is what gets copied. */
export function maskSecrets(text: string): string {
  return text.replace(BEARER, `$1${MASK}`).replace(SECRET, MASK);
}

/** Masks credentials, and also the links and ids that give access to a bridge. For logs and error texts. */
export function redact(text: string): string {
  return maskSecrets(text).replace(BRIDGE_LINK, `https://claude.ai/code/${MASK}`).replace(BRIDGE_ID, `$1_${MASK}`);
}
