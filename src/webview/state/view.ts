// How the user has arranged the conversation. It lives outside the rows, which come and go as the view scrolls.
import { Emitter } from '../../common/emitter';
import { Store } from './store';

/** The ids of the items that are unfolded. */
export const unfolded = new Store<ReadonlySet<string>>(new Set());

export function setUnfolded(ids: string[], open: boolean): void {
  const others = [...unfolded.value].filter((id) => !ids.includes(id));
  unfolded.set(new Set(open ? [...others, ...ids] : others));
}

/** A match of Find. */
export interface Found {
  query: string;
  /** The row, and which of the matches in it. */
  key: string;
  nth: number;
}

export const currentMatch = new Store<Found | null>(null);

export const jumpToLatest = new Emitter();
export const focusMessageBox = new Emitter();
