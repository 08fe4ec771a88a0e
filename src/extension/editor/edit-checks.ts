// Tells Claude of the errors that its edits bring, by reading the language servers before and after them.
import { dirname } from 'node:path';
import { AFTER_EDIT_MS, BEFORE_EDIT_MS, BEFORE_MESSAGE_MS, type Asker, type EditReport } from '../../protocol/editor';
import { within } from '../../system/timing';
import { filesInTabs, textOnDisk } from './documents';
import type { FileReading, LanguageServers } from './language-servers';
import { Ledger, type Finding } from './ledger';
import { describeProblem, listed } from './problems';
import { isInProject, pathFor, readableOf, shareCheckout } from './scope';

/** For this long after an edit, an error that a slow server publishes is put down to it. */
const FOLLOW_MS = 60_000;
/** For git to say which files are private. A report that takes longer would miss its hook, so it waits for the next. */
const PRIVACY_CHECK_MS = 700;
/** Of the tabs, and of the files that an agent has edited before, that are checked with each edit. */
const MAX_TABS = 20;
const MAX_EARLIER_FILES = 10;
/** Of the files that an agent has edited, that are remembered for the `diagnostics` tool. */
const MAX_EDITED_FILES = 50;
/** A session does not say when it ends, so the checks that were used longest ago go. */
const MAX_CHECKS = 200;
/** A server that is this many readings behind has hung, and gets no more until it answers. */
const MAX_UNFINISHED = 20;

export class EditChecks {
  private readonly checks = new Map<string, EditCheck>();

  constructor(private readonly servers: LanguageServers) {}

  async before(asker: Asker, agentKey: string, file: string): Promise<boolean> {
    if (!isInProject(asker, file)) return false;
    const check = this.checks.get(agentKey) ?? new EditCheck(asker, this.servers);
    this.checks.delete(agentKey);
    this.checks.set(agentKey, check);
    for (const oldest of [...this.checks.keys()].slice(0, -MAX_CHECKS)) this.checks.delete(oldest);
    await check.before(file);
    return true;
  }

  async after(agentKey: string, atMessage: boolean): Promise<EditReport> {
    return (await this.checks.get(agentKey)?.after(atMessage)) ?? { text: '', watching: false };
  }

  /** The files that a session's agents have edited since this window opened, the latest first. */
  editedBy({ id }: Asker): string[] {
    const own = [...this.checks.values()].filter(({ asker }) => asker.id === id);
    return [...new Set(own.reverse().flatMap(({ files }) => files))];
  }
}

class EditCheck {
  private readonly ledger = new Ledger();
  /** The files that this batch of tools is about to edit, with their text. The user may yet deny it. */
  private readonly announced = new Map<string, string | undefined>();
  /** What was read before this batch. */
  private covered: string[] = [];
  /** The latest first. */
  private edited: string[] = [];
  private readonly pendingReports: Promise<string>[] = [];
  private unfinished = 0;
  private ledgerUpdated = Promise.resolve();
  private closing: NodeJS.Timeout | undefined;

  constructor(
    readonly asker: Asker,
    private readonly servers: LanguageServers,
  ) {}

  /** With those of this batch, in which a tool may follow the edit. */
  get files(): string[] {
    return [...this.announced.keys(), ...this.edited];
  }

  async before(file: string): Promise<void> {
    if (this.announced.has(file)) return;
    const isFirst = this.announced.size === 0;
    this.announced.set(file, textOnDisk(file));
    const related = (other: string): boolean => isInProject(this.asker, other) && shareCheckout(dirname(file), other);
    const earlier = this.edited.slice(0, MAX_EARLIER_FILES);
    const others = isFirst ? [...filesInTabs().filter(related).slice(0, MAX_TABS), ...earlier] : this.covered;
    this.covered = [...new Set([file, ...others])];
    this.read(isFirst ? this.covered : [file], [file], (readings) =>
      isFirst ? this.ledger.begin(readings) : this.ledger.extend(readings),
    );
    await within(BEFORE_EDIT_MS, this.ledgerUpdated);
  }

  /** An edit that is still announced at the next message was interrupted, so a change to its file is not Claude's. */
  async after(atMessage: boolean): Promise<EditReport> {
    const edits = [...this.announced].flatMap(([file, before]) => {
      const after = textOnDisk(file);
      return atMessage || after === undefined || after === before ? [] : { file, before, after };
    });
    if (this.announced.size > 0) {
      clearTimeout(this.closing);
      this.closing = setTimeout(() => this.close(), FOLLOW_MS).unref();
    }
    this.announced.clear();
    const edited = edits.map(({ file }) => file);
    // A reading that has missed one deadline is not waited for again.
    const isOverdue = edits.length === 0 && this.unfinished > 0;
    if (edits.length > 0) {
      this.edited = [...new Set([...edited, ...this.edited])].slice(0, MAX_EDITED_FILES);
      this.read(this.covered, edited, (readings) => {
        this.ledger.noteEdits(edits);
        this.ledger.compare(readings);
      });
    } else if (!isOverdue) this.read(this.ledger.openFiles(), [], (readings) => this.ledger.compare(readings));

    // Until the last reading is in, a finding may be one that a later edit has mended.
    const isDone = !isOverdue && (await within(atMessage ? BEFORE_MESSAGE_MS : AFTER_EDIT_MS, this.ledgerUpdated));
    const findings = isDone ? this.ledger.takeFindings() : [];
    if (findings.length > 0) this.pendingReports.push(describe(this.asker, findings));
    const areReportsReady = await within(PRIVACY_CHECK_MS, Promise.all(this.pendingReports));
    const texts = areReportsReady ? await Promise.all(this.pendingReports.splice(0)) : [];
    return { text: texts.filter(Boolean).join('\n\n'), watching: !isDone || !areReportsReady || this.ledger.isOpen };
  }

  /** What has come by now waits for Claude's next step, however much later that is. */
  private close(): void {
    if (this.announced.size > 0) return;
    this.read(this.ledger.openFiles(), [], (readings) => {
      this.ledger.compare(readings);
      this.ledger.close();
    });
  }

  /** Starts at once, since the files are about to change. Readings enter the ledger in the order of their starts. */
  private read(files: string[], awaited: string[], enter: (readings: FileReading[]) => void): void {
    const all = this.unfinished < MAX_UNFINISHED ? files : [];
    this.unfinished++;
    this.ledgerUpdated = Promise.all([this.servers.read(all, awaited), this.ledgerUpdated])
      .then(([readings]) => enter(readings))
      .catch(console.error)
      .finally(() => this.unfinished--);
  }
}

async function describe(asker: Asker, findings: Finding[]): Promise<string> {
  const readable = await readableOf(
    asker,
    findings.map(({ file }) => file),
  );
  const groups = new Map<string, string[]>();
  for (const { file, problem, edits, inDoubt } of findings.filter(({ file }) => readable.has(file))) {
    const cause = edits.map((edited) => pathFor(asker, edited)).join(', ');
    const heading =
      `The user's editor reports errors that are new since the edit of ${cause}` +
      (inDoubt ? '. Someone else has changed files meanwhile, which may be the cause:' : ':');
    const lines = groups.get(heading) ?? [];
    lines.push(describeProblem(pathFor(asker, file), problem));
    groups.set(heading, lines);
  }
  return [...groups].map(([heading, lines]) => `${heading}\n${listed(lines, 'error')}`).join('\n\n');
}
