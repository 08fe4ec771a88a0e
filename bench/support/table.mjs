// A row is `{ name, unit, value, baseline?: [name, value], maxRatio?, max? }`. One without a target is for comparison.
const HEADINGS = ['Measure', 'Belay', 'Baseline', 'Ratio', 'Target', 'Result'];

export function formatTable(rows) {
  const lines = [HEADINGS, ...rows.map(cellsOf)];
  const widths = HEADINGS.map((_, column) => Math.max(...lines.map((cells) => cells[column].length)));
  const rule = widths.map((width) => '-'.repeat(width));
  return lines
    .toSpliced(1, 0, rule)
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
    .join('\n');
}

function cellsOf({ name, unit, value, baseline, maxRatio, max }) {
  const amount = (number) => `${number >= 100 ? Math.round(number) : Number(number.toPrecision(3))} ${unit}`.trim();
  const ratio = baseline && value / baseline[1];
  const target = maxRatio ? `${maxRatio}x` : max === undefined ? '' : amount(max);
  const met = maxRatio ? ratio <= maxRatio : value <= max;
  return [
    name,
    amount(value),
    baseline ? `${baseline[0]}: ${amount(baseline[1])}` : '',
    baseline ? `${ratio.toFixed(2)}x` : '',
    target,
    target && (met ? 'met' : '**missed**'),
  ];
}
