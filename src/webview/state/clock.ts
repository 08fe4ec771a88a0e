import { useEffect, useState } from 'preact/hooks';

/** Durations are shown in minutes. */
const REDRAW_MS = 30_000;

/** The current time. The component renders again as it passes. */
export function useNow(): number {
  const [, rerender] = useState({});
  useEffect(() => {
    const timer = setTimeout(() => rerender({}), REDRAW_MS);
    return () => clearTimeout(timer);
  });
  return Date.now();
}
