/** An engine that answers as the prompt does, and writes its messages in colour to `errorOutput`. */

import { Engine } from "../engine.js";
import { expectText } from "../files.js";
import { Instance } from "../instance.js";
import { ENGINE_OPTIONS, expectOptions } from "../options.js";
import type { EngineOptions, RunOptions } from "../options.js";
import { Runner } from "../runner.js";
import type { Counters, Outcome } from "../runner.js";
import type { Term } from "../terms.js";
import { decodeAnswer } from "../wire.js";

export type { Outcome };

/** Of the running query. */
export interface Progress {
  inferences: number;
  megabytes: number;
  nodes: number;
  /** An optimisation's best value so far, and a bound on what it may yet find. */
  best?: string;
  bound?: string;
}

export interface SessionOptions extends EngineOptions {
  /** Called after each slice, and for each value by which an optimisation improves. */
  progress?: (progress: Progress) => void;
}

export type Reply =
  /** `values` is empty if they are cyclic or very large. Without `more`, the end follows at once. */
  | { kind: "answer"; text: string; values: Record<string, Term>; more: boolean }
  /** Always the last. "failed" is the prompt's `false`. */
  | { kind: "end"; outcome: Outcome; status?: number };

export class Session extends Engine {
  readonly #runner: Runner;
  /** The counters when the latest query began, and now. */
  #start = { inferences: 0, nodes: 0 };
  #now = this.#start;
  #standing: Pick<Progress, "best" | "bound"> = {};

  private constructor(runner: Runner, options: SessionOptions) {
    super(runner, options);
    this.#runner = runner;
    const { progress } = options;
    if (progress)
      runner.onCounters = (counters): void => {
        this.#report(counters, progress);
      };
  }

  static override async create(options: SessionOptions = {}): Promise<Session> {
    expectOptions(options, [...ENGINE_OPTIONS, "progress"]);
    return new Session(new Runner(await Instance.create(), options, true), options);
  }

  /** Loads a file, and then warns of its calls to what is not defined. */
  async load(path: string, options: RunOptions = {}): Promise<Outcome> {
    expectOptions(options, ["signal"]);
    let outcome: Outcome = "aborted";
    for await (const reply of this.#replies(
      { do: "load", name: expectText(path, "a path") },
      options.signal,
    )) {
      if (reply.kind === "end") outcome = reply.outcome;
    }
    return outcome;
  }

  /** Each reply is worked out when it is asked for. Leaving the loop cuts the query. */
  ask(text: string, options: RunOptions = {}): AsyncGenerator<Reply, void, undefined> {
    expectOptions(options, ["signal"]);
    return this.#replies({ do: "ask", text: expectText(text, "a query") }, options.signal);
  }

  async *#replies(request: object, signal?: AbortSignal): AsyncGenerator<Reply, void, undefined> {
    this.#start = this.#now;
    this.#standing = {};
    try {
      for await (const result of this.#runner.results(request, signal)) {
        if (result.kind === "answer") {
          const values = result.answer ? decodeAnswer(result.answer) : {};
          yield { kind: "answer", text: result.text, values, more: result.more };
          if (!result.more) yield { kind: "end", outcome: "succeeded" };
        } else if (result.kind === "end") {
          const { outcome, status } = result;
          yield status === undefined ? { kind: "end", outcome } : { kind: "end", outcome, status };
        }
      }
    } catch (error) {
      // The signal came while the query was not running.
      if (!signal?.aborted || error !== signal.reason) throw error;
      yield { kind: "end", outcome: "aborted" };
    }
  }

  #report(counters: Counters, tell: (progress: Progress) => void): void {
    const { inferences, nodes, bytes, improvements, standing } = counters;
    this.#now = { inferences, nodes };
    const counts = {
      inferences: inferences - this.#start.inferences,
      nodes: nodes - this.#start.nodes,
      megabytes: Math.round(bytes / 2 ** 20),
    };
    for (const best of improvements) {
      this.#standing = { best };
      tell({ ...counts, best });
    }
    if (standing && standing[0] === this.#standing.best) this.#standing.bound = standing[1];
    tell({ ...counts, ...this.#standing });
  }
}
