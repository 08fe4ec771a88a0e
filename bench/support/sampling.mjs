export const sum = (values) => values.reduce((total, value) => total + value, 0);

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** How many milliseconds the work takes. */
export async function time(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/**
 * The median of each contender, which gives one sample or a list of them. They take turns, in an order that rotates,
 * after one round that warms the caches and is not counted.
 */
export async function interleave(rounds, contenders) {
  const names = Object.keys(contenders);
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const turn of names.keys()) {
      const name = names[(round + turn) % names.length];
      const taken = await contenders[name]();
      if (round > 0) samples[name].push(taken);
    }
  }
  return Object.fromEntries(names.map((name) => [name, median(samples[name].flat())]));
}

/** Runs the work `count` times, one after another, and gives the results. */
export async function repeat(count, work) {
  const results = [];
  for (let index = 0; index < count; index++) results.push(await work(index));
  return results;
}
