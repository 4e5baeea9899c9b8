/** What the page lends to a picture. */
export interface Stage {
  /**
   * Runs a goal once in the user's session, with `text` bound as strings, after `support` has been loaded. Gives the
   * variable `Json` parsed, and what the goal wrote. Rejects with the message if it fails, raises or is stopped.
   */
  run(goal: string, text: Record<string, string>): Promise<{ json: unknown; output: string }>;
  /** Shows a file with that line marked, without taking the focus. Null takes the mark away. */
  showSource(place: Place | null): void;
}

export interface Place {
  file: string;
  line: number;
}

/** Reads the engine's "file:line", which is "" for what is in no file. */
export function parsePlace(text: string): Place | null {
  const match = /^(.+):(\d+)$/s.exec(text);
  return match ? { file: match[1], line: Number(match[2]) } : null;
}
