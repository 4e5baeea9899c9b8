/** A Prolog system of its own: a database, flags, operators, streams and files. */

import { Interrupted } from "./errors.js";
import type { PrologError } from "./errors.js";
import { expectText, filesOf } from "./files.js";
import type { Files } from "./files.js";
import { Instance } from "./instance.js";
import { ENGINE_OPTIONS, expectOptions, expectRecord } from "./options.js";
import type { EngineOptions, RunOptions } from "./options.js";
import type { Predicate } from "./predicates.js";
import { Runner } from "./runner.js";
import type { Result } from "./runner.js";
import type { Answer, Input } from "./terms.js";
import { decodeAnswer, decodeError, encode } from "./wire.js";

/** Values for a query's variables, by name. */
export type Bindings = Readonly<Record<string, Input>>;

function queryRequest(goal: string, bindings: Bindings, options: RunOptions): object {
  expectOptions(options, ["signal"]);
  if (
    bindings instanceof AbortSignal ||
    (bindings as Bindings | null)?.signal instanceof AbortSignal
  ) {
    throw new TypeError("the signal goes after the bindings: `query(goal, {}, { signal })`");
  }
  expectRecord(bindings, "the bindings");
  const encoded = Object.entries(bindings).map(([name, value]) => [name, encode(value)] as const);
  return { do: "query", text: expectText(goal, "a goal"), bindings: Object.fromEntries(encoded) };
}

/** A query that its signal has stopped ends as if by `abort/0`, but the caller expects the reason. */
function causeOf(error: unknown, signal?: AbortSignal): unknown {
  return error instanceof Interrupted && signal?.aborted ? signal.reason : error;
}

export class Engine {
  readonly files: Files;
  readonly #runner: Runner;
  #warnings: PrologError[] = [];
  #texts = 0;

  protected constructor(runner: Runner, options: EngineOptions) {
    if (!(runner instanceof Runner))
      throw new TypeError("make an engine with `await Engine.create()`");
    this.#runner = runner;
    this.files = filesOf(runner.instance, options.files);
  }

  /** A new engine. It needs no closing: its memory is collected with it. */
  static async create(options: EngineOptions = {}): Promise<Engine> {
    expectOptions(options, ENGINE_OPTIONS);
    return new Engine(new Runner(await Instance.create(), options, false), options);
  }

  /**
   * Loads one of the engine's files. Loading goes on after an error, and the first is thrown;
   * `takeWarnings` gives the others.
   */
  async consult(path: string, options: RunOptions = {}): Promise<void> {
    expectOptions(options, ["signal"]);
    await this.#load({ do: "consult", name: expectText(path, "a path") }, options.signal);
  }

  /** Loads a program from text. A later text of the same `name` replaces it. */
  async consultText(text: string, options: RunOptions & { name?: string } = {}): Promise<void> {
    expectOptions(options, ["name", "signal"]);
    const name = expectText(options.name ?? `text ${++this.#texts}`, "a name");
    await this.#load(
      { do: "consult text", name, text: expectText(text, "a program") },
      options.signal,
    );
  }

  /** The warnings of the latest consult, and any errors after the one that it threw. */
  takeWarnings(): PrologError[] {
    return this.#warnings.splice(0);
  }

  /**
   * The answers of a goal, each found when it is asked for. Leaving the loop cuts the goal. Pass data
   * in `bindings`, never by formatting it into the text.
   */
  async *query(
    goal: string,
    bindings: Bindings = {},
    options: RunOptions = {},
  ): AsyncGenerator<Answer, void, undefined> {
    const request = queryRequest(goal, bindings, options);
    try {
      for await (const result of this.#runner.results(request, options.signal)) {
        if (result.kind === "answer" && result.answer) yield decodeAnswer(result.answer);
      }
    } catch (error) {
      throw causeOf(error, options.signal);
    }
  }

  /** The first answer of a goal, or `null` if it fails. */
  async once(
    goal: string,
    bindings: Bindings = {},
    options: RunOptions = {},
  ): Promise<Answer | null> {
    const result = await this.#first(queryRequest(goal, bindings, options), options.signal);
    return result.kind === "answer" && result.answer ? decodeAnswer(result.answer) : null;
  }

  /** Defines `name/arity` by a function, which may be async or a generator. */
  async register(name: string, arity: number, predicate: Predicate): Promise<void> {
    if (!Number.isInteger(arity) || arity < 0)
      throw new TypeError("an arity must be a whole number");
    if (typeof predicate !== "function") throw new TypeError("a predicate must be a function");
    const runner = this.#runner;
    const request = { do: "register", name: expectText(name, "a name"), arity };
    await runner.inTurn(() =>
      runner.request({ ...request, predicate: runner.predicates.add(predicate) }),
    );
  }

  async #load(request: object, signal?: AbortSignal): Promise<void> {
    const result = await this.#first(request, signal);
    if (result.kind !== "loaded") return;
    this.#warnings = result.warnings.map(decodeError);
    if (result.error)
      throw causeOf(this.#runner.predicates.original(decodeError(result.error)), signal);
  }

  async #first(request: object, signal?: AbortSignal): Promise<Result> {
    try {
      return await this.#runner.first(request, signal);
    } catch (error) {
      throw causeOf(error, signal);
    }
  }
}
