// One agent's edits, and the errors that came with them. It knows nothing of the editor, or of time.
import { extname } from 'node:path';
import type { FileReading } from './language-servers';
import { isSame, newErrors, type Problem } from './problems';

/** The last reading of a file whose problems are known, or failing that its first. */
interface Baseline {
  reading: FileReading;
  /** The edited files that a new error would be put down to. */
  edits: string[];
  /** Whether there has been a reading since the last of those edits. */
  compared: boolean;
}

export interface Finding {
  file: string;
  problem: Problem;
  /** It is new since the edits of these files. */
  edits: string[];
  /** Whether someone else has changed a file meanwhile. */
  inDoubt: boolean;
}

const keyOf = ({ how, file }: Pick<FileReading, 'how' | 'file'>): string => `${how} ${file}`;

export class Ledger {
  private readonly baselines = new Map<string, Baseline>();
  /** What the agent has written into each file, until there is a reading of it. */
  private readonly written = new Map<string, string>();
  private findings: (Finding & { key: string })[] = [];

  /** Whether another reading may find more. */
  get isOpen(): boolean {
    return this.openFiles().length > 0;
  }

  /** The files that the next reading should cover. */
  openFiles(): string[] {
    const open = [...this.baselines.values()].filter(({ edits }) => edits.length > 0).map(({ reading }) => reading);
    return [...new Set([...this.findings, ...open].map(({ file }) => file))];
  }

  /** Before the first edit of a batch. Files that these readings leave out are no longer followed. */
  begin(readings: FileReading[]): void {
    const files = new Set(readings.map(({ file }) => file));
    for (const [key, { reading }] of this.baselines) if (!files.has(reading.file)) this.baselines.delete(key);
    for (const file of this.written.keys()) if (!files.has(file)) this.written.delete(file);
    this.compare(readings);
  }

  /** Before a further edit of the batch, when the first may have been written. */
  extend(readings: FileReading[]): void {
    this.compare(readings.filter((reading) => !this.baselines.has(keyOf(reading))));
  }

  /** `before` is undefined for a new file. */
  noteEdits(edits: { file: string; before: string | undefined; after: string }[]): void {
    if (edits.length === 0) return;
    // A server that has not spoken about an earlier edit may yet find that it broke another file of its language.
    const unanswered = [...this.baselines.values()].flatMap(({ reading: { how, file }, edits, compared }) =>
      how === 'published' && !compared && edits.includes(file) ? file : [],
    );
    for (const { file, before, after } of edits) {
      this.written.set(file, after);
      if (before !== undefined) continue;
      for (const how of ['asked', 'published'] as const)
        this.baselines.set(keyOf({ how, file }), {
          reading: { how, file, text: '', problems: [] },
          edits: [],
          compared: true,
        });
    }
    for (const baseline of this.baselines.values()) {
      const { how, file } = baseline.reading;
      const slow = unanswered.filter((other) => how === 'published' && extname(other) === extname(file));
      const earlier = baseline.compared ? slow : baseline.edits;
      baseline.edits = [
        ...new Set([...earlier.filter((file) => this.written.has(file)), ...edits.map(({ file }) => file)]),
      ];
      baseline.compared = false;
    }
  }

  compare(readings: FileReading[]): void {
    const isForeign = (reading: FileReading): boolean => {
      const baseline = this.baselines.get(keyOf(reading));
      const isOwn = reading.text === this.written.get(reading.file) && !!baseline?.edits.includes(reading.file);
      return baseline !== undefined && !isOwn && reading.text !== baseline.reading.text;
    };
    const inDoubt = readings.some(isForeign);
    for (const reading of readings) {
      const [key, { file, how, problems }] = [keyOf(reading), reading];
      const baseline = this.baselines.get(key);
      if (problems) this.keepFindings(key, problems);
      if (!baseline || baseline.edits.length === 0 || isForeign(reading)) {
        this.baselines.set(key, { reading, edits: [], compared: true });
      } else if (problems) {
        const { edits } = baseline;
        this.findings.push(
          ...newErrors(baseline.reading, reading).map((problem) => ({ key, file, problem, edits, inDoubt })),
        );
        this.baselines.set(key, { reading, edits: how === 'published' ? edits : [], compared: true });
      }
    }
  }

  /** From here on, no new error is put down to the edits so far. */
  close(): void {
    this.baselines.clear();
    this.written.clear();
  }

  takeFindings(): Finding[] {
    return this.findings.splice(0);
  }

  /** Drops the findings that have been mended before they were told, and moves the others to their lines. */
  private keepFindings(key: string, problems: Problem[]): void {
    const distance = (a: Problem, b: Problem): number =>
      Math.abs(a.line - b.line) * 1e3 + Math.abs(a.column - b.column);
    this.findings = this.findings.flatMap((finding) => {
      if (finding.key !== key) return finding;
      const [problem] = problems
        .filter((other) => isSame(other, finding.problem))
        .sort((a, b) => distance(a, finding.problem) - distance(b, finding.problem));
      return problem ? { ...finding, problem } : [];
    });
  }
}
