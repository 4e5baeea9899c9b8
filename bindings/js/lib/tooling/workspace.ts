/** The language server's analysis, for an editor in the page. */

import { Instance } from "../instance.js";

/** In UTF-16 units of the text that was last set, whose lines end in a line feed. */
export interface Range {
  from: number;
  to: number;
}

export interface Documentation {
  synopsis: string;
  text: string;
  home: string;
}

export interface Diagnostic extends Range {
  severity: "error" | "warning";
  message: string;
  notes: string[];
  helps: string[];
  fixes: { title: string; edits: (Range & { insert: string })[] }[];
}

export interface Completions extends Range {
  options: {
    label: string;
    text: string;
    kind: "variable" | "predicate" | "library";
    documentation: Documentation | null;
  }[];
}

export type Colour =
  | "head"
  | "call"
  | "bundledCall"
  | "operator"
  | "atom"
  | "variable"
  | "number"
  | "text"
  | "comment";

type Position = [line: number, column: number];

/** As the engine gives it: with lines and columns in place of offsets. */
type Placed<T> = Omit<T, keyof Range> & { place: [Position, Position] };

type PlacedDiagnostic = Omit<Placed<Diagnostic>, "fixes"> & {
  fixes: { title: string; edits: Placed<{ insert: string }>[] }[];
};

/** A call after an edit holds up the thread for a moment, or for 3 seconds if a hook loops. */
export class Workspace {
  readonly #instance: Instance;
  /** The offset of each line of each file. */
  readonly #lines = new Map<string, number[]>();

  private constructor(instance: Instance) {
    this.#instance = instance;
  }

  static async create(): Promise<Workspace> {
    return new Workspace(await Instance.create());
  }

  setText(file: string, text: string): void {
    this.#instance.request({ to: "editor", do: "set text", file, text });
    // The engine drops a byte-order mark.
    const first = text.startsWith("\ufeff") ? 1 : 0;
    this.#lines.set(file, [first, ...Array.from(text.matchAll(/\n/g), (end) => end.index + 1)]);
  }

  remove(file: string): void {
    this.#request("remove", file);
    this.#lines.delete(file);
  }

  diagnostics(file: string): Diagnostic[] {
    return (this.#request("diagnostics", file) as PlacedDiagnostic[]).map((it) => ({
      ...this.#ranged(file, it),
      fixes: it.fixes.map(({ title, edits }) => ({
        title,
        edits: edits.map((edit) => this.#ranged(file, edit)),
      })),
    }));
  }

  colours(file: string): (Range & { colour: Colour })[] {
    const found = this.#request("colours", file) as Placed<{ colour: Colour }>[];
    return found.map((it) => this.#ranged(file, it));
  }

  hover(file: string, at: number): (Range & Documentation) | null {
    const found = this.#request("hover", file, at) as Placed<{
      documentation: Documentation;
    }> | null;
    return found && this.#ranged(file, { ...found.documentation, place: found.place });
  }

  complete(file: string, at: number): Completions {
    return this.#ranged(file, this.#request("complete", file, at) as Placed<Completions>);
  }

  definition(file: string, at: number): (Range & { file: string }) | null {
    const found = this.#request("definition", file, at) as Placed<{ file: string }> | null;
    return found && this.#ranged(found.file, found);
  }

  #request(task: string, file: string, at = 0): unknown {
    const starts = this.#lines.get(file) ?? [];
    const line = Math.max(
      0,
      starts.findLastIndex((start) => start <= at),
    );
    const column = Math.max(0, at - (starts[line] ?? 0));
    return this.#instance.request({ to: "editor", do: task, file, line, column });
  }

  #ranged<T extends Placed<Range>>(file: string, { place, ...rest }: T): Omit<T, "place"> & Range {
    const offset = ([line, column]: Position): number =>
      (this.#lines.get(file)?.[line] ?? 0) + column;
    return { ...rest, from: offset(place[0]), to: offset(place[1]) };
  }
}
