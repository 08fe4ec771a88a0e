const UNITS = [
  ['year', 365 * 24 * 60],
  ['month', 30 * 24 * 60],
  ['day', 24 * 60],
  ['hour', 60],
  ['minute', 1],
] as const;

export function ageOf(then: number, now: number): string {
  const minutes = (now - then) / 60_000;
  const [unit, length] = UNITS.find(([, length]) => minutes >= length) ?? [];
  return unit ? new Intl.RelativeTimeFormat('en').format(-Math.floor(minutes / length), unit) : 'just now';
}
