/**
 * Moves an engine's queries on, a slice at a time, and lets the event loop run in between.
 *
 * Invariant: only one query is in the middle of finding an answer. The others wait their turn.
 */

import { nextTurn } from "./clock.js";
import type { Instance } from "./instance.js";
import { limitsOf } from "./options.js";
import type { EngineOptions } from "./options.js";
import { Predicates } from "./predicates.js";
import { Reader, Writer } from "./streams.js";
import type { WireAnswer, WireError } from "./wire.js";

export type Outcome = "succeeded" | "failed" | "raised" | "aborted" | "timed out" | "halted";

export interface Counters {
  inferences: number;
  nodes: number;
  bytes: number;
  improvements: string[];
  standing: [best: string, bound: string] | null;
}

export type Result =
  | { kind: "answer"; answer: WireAnswer | null; text: string; more: boolean }
  | { kind: "loaded"; error: WireError | null; warnings: WireError[] }
  | { kind: "end"; outcome: Outcome; status?: number };

type Slice = (Result | { kind: "paused"; rest: number }) & { progress?: Counters };

/** The longest rest, in milliseconds. Time limits are looked at between rests. */
const LONGEST_REST = 20;
/** How long quick answers may follow each other before the event loop has a turn. */
const LONGEST_RUN = 10;

export class Runner {
  readonly instance: Instance;
  readonly predicates: Predicates;
  /** Told of a prompt's counters after each slice. */
  onCounters: ((counters: Counters) => void) | undefined;
  readonly #reader: Reader;
  readonly #writers: [output: Writer, errors: Writer];
  #queue: Promise<unknown> = Promise.resolve();
  #lastQuery = 0;
  #lastTurn = performance.now();
  #endRest: (() => void) | undefined;
  #isInCallback = false;
  /** What a callback has thrown. It stops the query, whose caller then gets it. */
  #failure: { error: unknown } | undefined;

  constructor(instance: Instance, options: EngineOptions, isPrompt: boolean) {
    const wake = (): void => this.#endRest?.();
    const fail = (error: unknown): void => {
      this.#failure ??= { error };
      wake();
    };
    const guarded = <T>(callback: () => T): T | null => {
      this.#isInCallback = true;
      try {
        return callback();
      } catch (error) {
        fail(error);
        return null;
      } finally {
        this.#isInCallback = false;
      }
    };
    this.instance = instance;
    this.predicates = new Predicates(wake, fail);
    this.#reader = new Reader(options.input, wake, fail);
    this.#writers = [
      new Writer(options.output, (line) => console.log("%s", line)),
      new Writer(options.errorOutput, (line) => console.error("%s", line)),
    ];
    instance.callbacks = {
      write: (isError, bytes) => guarded(() => this.#writers[isError ? 1 : 0].write(bytes)),
      read: (room) => guarded(() => this.#reader.read(room)),
      predicate: (question) => guarded(() => this.predicates.answer(question)),
      shouldStop: () => guarded(() => Boolean(options.shouldStop?.())) ?? true,
    };
    const waitsForInput = typeof options.input === "function";
    const asksToStop = options.shouldStop !== undefined;
    if (asksToStop && typeof options.shouldStop !== "function") {
      throw new TypeError("shouldStop must be a function");
    }
    instance.request({
      to: "new engine",
      ...limitsOf(options),
      waitsForInput,
      asksToStop,
      isPrompt,
    });
  }

  /** Runs `work` when all that was asked for earlier is done, unless the signal aborts first. */
  async inTurn<T>(work: () => T | Promise<T>, signal?: AbortSignal): Promise<T> {
    if (this.#isInCallback) throw new Error("a callback cannot use the engine that calls it");
    const earlier = this.#queue;
    let finish = (): void => undefined;
    const finished = new Promise<void>((resolve) => (finish = resolve));
    this.#queue = earlier.then(() => finished);
    try {
      await untilAborted(earlier, signal);
      signal?.throwIfAborted();
      return await work();
    } finally {
      finish();
    }
  }

  request(request: object): unknown {
    return this.instance.request({ to: "engine", ...request });
  }

  /** The results of the query that a request opens, up to its end or its last answer. */
  async *results(request: object, signal?: AbortSignal): AsyncGenerator<Result, void, undefined> {
    const query = ++this.#lastQuery;
    let result = await this.inTurn(() => this.#begin(query, request, signal), signal);
    try {
      while (mayGoOn(result)) {
        yield result;
        result = await this.inTurn(() => this.#advance(query, signal), signal);
      }
    } finally {
      if (mayGoOn(result)) await this.inTurn(() => this.#close(query));
    }
    yield result;
  }

  /** The first result alone. No other query comes between it and the cut. */
  first(request: object, signal?: AbortSignal): Promise<Result> {
    const query = ++this.#lastQuery;
    return this.inTurn(async () => {
      const result = await this.#begin(query, request, signal);
      if (mayGoOn(result)) this.#close(query);
      return result;
    }, signal);
  }

  async #begin(query: number, request: object, signal?: AbortSignal): Promise<Result> {
    try {
      const atOnce = this.request({ ...request, query }) as Result | null;
      return atOnce ?? (await this.#advance(query, signal));
    } catch (error) {
      this.#close(query);
      throw error;
    }
  }

  #close(query: number): void {
    if (this.instance.hasCrashed) return;
    this.request({ do: "close", query });
    this.#settle();
  }

  /** Runs a query up to its next answer or its end. The signal ends it as `abort/0` would. */
  async #advance(query: number, signal?: AbortSignal): Promise<Result> {
    const wake = (): void => this.#endRest?.();
    signal?.addEventListener("abort", wake);
    try {
      for (;;) {
        if (performance.now() - this.#lastTurn >= LONGEST_RUN) {
          await nextTurn();
          this.#lastTurn = performance.now();
        }
        const abort = signal?.aborted === true || this.#failure !== undefined;
        const slice = this.request({ do: "advance", query, abort }) as Slice;
        if (slice.progress) this.onCounters?.(slice.progress);
        if (slice.kind !== "paused") return slice;
        if (slice.rest > 0 && !this.#failure) await this.#rest(slice.rest);
      }
    } catch (error) {
      throw this.predicates.original(error);
    } finally {
      signal?.removeEventListener("abort", wake);
      this.#settle();
    }
  }

  #rest(milliseconds: number): Promise<void> {
    return new Promise((resolve) => {
      const end = (): void => {
        clearTimeout(timer);
        this.#endRest = undefined;
        resolve();
      };
      const timer = setTimeout(end, Math.min(milliseconds, LONGEST_REST));
      this.#endRest = end;
    });
  }

  /** Tidies up when the engine has come to a stop, and throws what a callback has. */
  #settle(): void {
    this.#reader.cancel();
    for (const writer of this.#writers) writer.flush();
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure.error;
  }
}

function mayGoOn(result: Result): boolean {
  return result.kind === "answer" && result.more;
}

function untilAborted(promise: Promise<unknown>, signal?: AbortSignal): Promise<unknown> {
  if (!signal) return promise;
  return new Promise<void>((resolve) => {
    const end = (): void => {
      signal.removeEventListener("abort", end);
      resolve();
    };
    signal.addEventListener("abort", end);
    if (signal.aborted) end();
    void promise.then(end);
  });
}
