/** The standard streams of an engine, as JavaScript supplies and receives them. */

import type { EngineOptions } from "./options.js";

type Source = Exclude<EngineOptions["input"], string | undefined>;

export class Reader {
  readonly #more: Source | undefined;
  readonly #wake: () => void;
  readonly #fail: (error: unknown) => void;
  #buffered = new Uint8Array();
  #hasEnded = false;
  /** Present while more input is awaited. */
  #wait: AbortController | undefined;

  constructor(input: EngineOptions["input"], wake: () => void, fail: (error: unknown) => void) {
    if (typeof input === "function") this.#more = input;
    else this.#accept(input ?? null);
    this.#wake = wake;
    this.#fail = fail;
  }

  read(room: number): Uint8Array | null {
    if (this.#buffered.length === 0 && this.#more) {
      if (!this.#hasEnded && !this.#wait) this.#ask(this.#more);
      if (this.#wait) return null;
      // As at a terminal, there may be more after an end.
      this.#hasEnded = false;
    }
    const bytes = this.#buffered.subarray(0, room);
    this.#buffered = this.#buffered.subarray(room);
    return bytes;
  }

  /** The query that waited has ended. */
  cancel(): void {
    this.#wait?.abort();
    this.#wait = undefined;
  }

  #accept(text: unknown): void {
    if (text !== null && typeof text !== "string")
      throw new TypeError("input must be a string or null");
    this.#buffered = new TextEncoder().encode(text ?? "");
    this.#hasEnded = this.#buffered.length === 0;
  }

  #ask(more: Source): void {
    const wait = new AbortController();
    const text = more(wait.signal);
    if (typeof text !== "object" || text === null) {
      this.#accept(text);
      return;
    }
    this.#wait = wait;
    Promise.resolve(text)
      .then((text) => {
        if (wait.signal.aborted) return;
        this.#accept(text);
        this.#wait = undefined;
        this.#wake();
      })
      .catch((error: unknown) => {
        if (!wait.signal.aborted) this.#fail(error);
      });
  }
}

export class Writer {
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  readonly #receive: ((text: string) => void) | undefined;
  readonly #log: (line: string) => void;
  /** The start of a line for the console, which takes only whole ones. */
  #line = "";

  constructor(receive: ((text: string) => void) | undefined, log: (line: string) => void) {
    if (receive !== undefined && typeof receive !== "function") {
      throw new TypeError("output and errorOutput must be functions");
    }
    this.#receive = receive;
    this.#log = log;
  }

  write(bytes: Uint8Array): void {
    const text = this.#decoder.decode(bytes, { stream: true });
    if (this.#receive) {
      this.#receive(text);
      return;
    }
    const end = text.lastIndexOf("\n");
    if (end >= 0) this.#log(this.#line + text.slice(0, end));
    this.#line = (end >= 0 ? "" : this.#line) + text.slice(end + 1);
  }

  /** A line that was never ended must not be lost. */
  flush(): void {
    if (this.#line !== "") this.#log(this.#line);
    this.#line = "";
  }
}
