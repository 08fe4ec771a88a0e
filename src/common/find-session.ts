import { BelayError } from '../protocol/errors';

/** A shorter prefix of an id can equal a name such as "a" or "db" by chance, so the name comes first. */
const SURE_PREFIX_LENGTH = 4;

/** The one session that has this name, or whose id starts with this. An id wins over a name. */
export function findSessionIn<Session extends { id: string; name: string }>(
  sessions: Session[],
  wanted: string,
): Session {
  const byId = sessions.filter(({ id }) => wanted !== '' && id.startsWith(wanted.toLowerCase()));
  const byName = sessions.filter(({ name }) => name.normalize() === wanted.normalize());
  const isName = byName.length > 0 && (byId.length === 0 || wanted.length < SURE_PREFIX_LENGTH);
  const [match, ...others] = isName ? byName : byId;
  if (!match) throw new BelayError(`There is no session "${wanted}". Run "belay ls" to see the sessions.`);
  if (others.length === 0) return match;
  const ids = [match, ...others].map(({ id }) => id).join(', ');
  throw new BelayError(
    isName
      ? `The sessions ${ids} are all named "${wanted}". Give the id of one.`
      : `"${wanted}" could be any of ${ids}. Give more of the id.`,
  );
}
