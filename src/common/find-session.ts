import { BelayError } from '../protocol/errors';

/** The one session whose id starts with the prefix. */
export function findSessionIn<Session extends { id: string }>(sessions: Session[], prefix: string): Session {
  const [match, ...others] = sessions.filter(({ id }) => prefix !== '' && id.startsWith(prefix.toLowerCase()));
  if (!match) throw new BelayError(`There is no session "${prefix}". Run "belay ls" to see the sessions.`);
  if (others.length === 0) return match;
  const ids = [match, ...others].map(({ id }) => id).join(', ');
  throw new BelayError(`"${prefix}" could be any of ${ids}. Give more of the id.`);
}
