// The program that a tab has open. Every change goes through here, and is saved at once.
//
// An example or a link has no record until it is first changed, and then gets a new one. That is why
// opening one can never overwrite anything.

import { isPath, isProlog, type Program, type SourceFile } from "./program.ts";
import { Conflict, save } from "./store.ts";

export interface WorkListener {
  /** The files, or their names or contents, have changed other than by typing. */
  filesChanged(): void;
  saved(work: Work): void;
  /** Another tab changed the record first, so this tab's version now has a record of its own. */
  forked(work: Work): void;
  notSaved(error: unknown): void;
}

function newId(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(36)).join("");
}

export class Work {
  /** Counts the changes after which the engine must load the program again. */
  edition = 0;
  /** Whether the user has changed or run it. Until then, a program from a link is not even analysed. */
  touched = false;
  private changes = 0;
  private changesSaved = 0;
  private queryChanged = false;
  private saving: Promise<void> = Promise.resolve();

  constructor(
    readonly program: Program,
    readonly origin: string,
    private readonly listener: WorkListener,
    public record?: { id: string; revision: number },
  ) {}

  get unsaved(): boolean {
    return this.changes !== this.changesSaved;
  }

  /** Resolves when every change so far has been saved, or has failed to be. */
  settled(): Promise<void> {
    return this.saving;
  }

  file(name: string): SourceFile | undefined {
    return this.program.files.find((file) => file.name === name);
  }

  /** Why a new file cannot have this name, or "" if it can. */
  objectionTo(name: string): string {
    if (!isPath(name)) return "Give a name such as family.pl or lib/lists.pl.";
    const clash = this.program.files.find(
      (file) => `${file.name}/`.startsWith(`${name}/`) || name.startsWith(`${file.name}/`),
    );
    return clash ? `There is already a file ${clash.name}.` : "";
  }

  /** The user has typed in a file. */
  edit(file: SourceFile, text: string): void {
    Object.assign(file, { content: text, written: false });
    this.sourceChanged();
  }

  /** Adds a file of the user's, or replaces the contents of the one that has its name. */
  put(name: string, content: string | Uint8Array, load = isProlog(name)): SourceFile {
    const file = this.file(name) ?? this.append({ name, content, load, written: false });
    this.change(file, { content, written: false });
    return file;
  }

  change(file: SourceFile, change: Partial<SourceFile>): void {
    Object.assign(file, change);
    this.sourceChanged();
    this.listener.filesChanged();
  }

  remove(file: SourceFile): void {
    this.program.files = this.program.files.filter((other) => other !== file);
    this.sourceChanged();
    this.listener.filesChanged();
  }

  /** Takes in what a query did to the files. It cannot remove the user's own: those come back when the program is next loaded. */
  absorb(written: { name: string; content: string | Uint8Array }[], removed: string[]): void {
    for (const { name, content } of written) {
      const file = this.file(name) ?? this.append({ name, content, load: false, written: true });
      file.content = content;
      if (file.load) this.edition++;
    }
    this.program.files = this.program.files.filter((file) => !(file.written && removed.includes(file.name)));
    this.changed();
    this.listener.filesChanged();
  }

  describe(change: Partial<Pick<Program, "title" | "queries">>): void {
    Object.assign(this.program, change);
    this.changed();
  }

  /** Trying a query on an example does not make it the user's work, so the query is saved only if there is a record. */
  setQuery(query: string): void {
    if (query === this.program.query) return;
    this.program.query = query;
    this.queryChanged = true;
    this.saveSoon();
  }

  private append(file: SourceFile): SourceFile {
    this.program.files.push(file);
    return file;
  }

  private sourceChanged(): void {
    this.edition++;
    this.touched = true;
    this.changed();
  }

  private changed(): void {
    this.changes++;
    this.saveSoon();
  }

  // One write at a time. It takes in all the changes so far, so the turns queued behind it find nothing to do.
  private saveSoon(): void {
    this.saving = this.saving.then(() => this.write()).catch((error: unknown) => this.listener.notSaved(error));
  }

  private async write(): Promise<void> {
    const { changes, unsaved, origin, program } = this;
    if (!unsaved && !(this.record && this.queryChanged)) return;
    this.queryChanged = false;
    const { id, revision: seen } = this.record ?? { id: newId(), revision: 0 };
    const record = { id, revision: unsaved ? seen + 1 : seen };
    try {
      await save({ ...record, origin, program }, seen);
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
      if (!unsaved) return;
      this.record = undefined;
      program.title += " (copy)";
      await this.write();
      this.listener.forked(this);
      return;
    }
    this.record = record;
    this.changesSaved = changes;
    this.listener.saved(this);
  }
}
