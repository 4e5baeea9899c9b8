/** Runs the predicates that are written in JavaScript. `../src/predicates.rs` calls them. */

import { PrologError } from "./errors.js";
import type { PredicateQuestion } from "./instance.js";
import { Compound, PrologString, Var } from "./terms.js";
import type { Input, Term } from "./terms.js";
import { decode, encode } from "./wire.js";
import type { WireTerm } from "./wire.js";

/** Success, failure, or a value to unify with each argument. */
export type Solution = boolean | readonly Input[];

/** It gets its arguments. A generator gives one solution after another, on backtracking. */
export type Predicate = (
  ...args: Term[]
) => Solution | PromiseLike<Solution> | Iterator<Solution> | AsyncIterator<Solution>;

type Reply =
  | { kind: "pending" }
  | { kind: "failure"; isLast: boolean }
  | { kind: "answer" | "exception"; term: WireTerm; isLast: boolean };

const PENDING: Reply = { kind: "pending" };
const NO_MORE: Reply = { kind: "failure", isLast: true };

interface Call {
  arity: number;
  /** Gives the next reply, or `PENDING` after it has arranged for `reply` to be set. */
  step: () => Reply;
  reply?: Reply | undefined;
  solutions?: Iterator<unknown> | AsyncIterator<unknown>;
}

function hasMethod(value: unknown, name: string): boolean {
  return typeof (value as Record<string, unknown> | null | undefined)?.[name] === "function";
}

/** `String` throws for an object that has no `toString`. */
function textOf(value: unknown): string {
  return typeof value !== "object" || value === null || hasMethod(value, "toString")
    ? String(value)
    : "an object";
}

function replyTo(solution: unknown, arity: number, isLast: boolean): Reply {
  if (solution === false) return { kind: "failure", isLast };
  const values = solution === true ? new Array<null>(arity).fill(null) : solution;
  if (!Array.isArray(values) || values.length !== arity) {
    throw new TypeError(`a predicate must give true, false or an array of ${arity} values`);
  }
  return { kind: "answer", term: encode(values), isLast };
}

export class Predicates {
  readonly #defined: Predicate[] = [];
  readonly #calls = new Map<number, Call>();
  readonly #wake: () => void;
  readonly #fail: (error: unknown) => void;
  #lastCall = 0;
  /** What a predicate threw last, with the term that stands for it in Prolog. */
  #thrown: { error: unknown; formal: string } | undefined;

  constructor(wake: () => void, fail: (error: unknown) => void) {
    this.#wake = wake;
    this.#fail = fail;
  }

  /** Gives the number by which the engine calls it. */
  add(predicate: Predicate): number {
    return this.#defined.push(predicate) - 1;
  }

  /** What the caller is to get for an error that Prolog did not catch: the original, if it was ours. */
  original(error: unknown): unknown {
    const formal =
      error instanceof PrologError && error.term instanceof Compound && error.term.args[0];
    const isOurs =
      formal instanceof Compound &&
      formal.name === "javascript_error" &&
      JSON.stringify(encode(formal)) === this.#thrown?.formal;
    return isOurs ? this.#thrown?.error : error;
  }

  answer(question: PredicateQuestion): unknown {
    if ("call" in question) return this.#start(question.call, decode(question.args) as Term[]);
    const number = "cut" in question ? question.cut : question.next;
    const call = this.#calls.get(number);
    if (!call) return NO_MORE;
    if ("cut" in question) {
      this.#calls.delete(number);
      this.#close(call);
      return null;
    }
    for (;;) {
      const reply = call.reply ?? this.#guarded(call.step);
      call.reply = reply === PENDING ? PENDING : undefined;
      if (reply.kind !== "pending" && reply.isLast) this.#calls.delete(number);
      // A generator that yields `false` may have solutions after it.
      if (reply.kind !== "failure" || reply.isLast) return reply;
    }
  }

  #start(predicate: number, args: Term[]): number {
    const call: Call = {
      arity: args.length,
      step: () => {
        const result = this.#defined[predicate]?.(...args);
        if (!hasMethod(result, "next")) {
          return this.#settled(call, result, (solution) => replyTo(solution, call.arity, true));
        }
        const solutions = (call.solutions = result as Iterator<unknown>);
        call.step = (): Reply => this.#nextOf(call, solutions);
        return call.step();
      },
    };
    this.#calls.set(++this.#lastCall, call);
    return this.#lastCall;
  }

  #nextOf(call: Call, solutions: Iterator<unknown>): Reply {
    return this.#settled(call, solutions.next(), (result) => {
      const next = result as IteratorResult<unknown, unknown>;
      return next.done ? NO_MORE : replyTo(next.value, call.arity, false);
    });
  }

  /** The reply for a value at once, or for a promise when it is kept. */
  #settled(call: Call, value: unknown, toReply: (value: unknown) => Reply): Reply {
    if (!hasMethod(value, "then")) return toReply(value);
    void Promise.resolve(value)
      .then(toReply)
      .catch((error: unknown) => this.#exception(error))
      .then((reply) => {
        call.reply = reply;
        this.#wake();
      });
    return PENDING;
  }

  #guarded(step: () => Reply): Reply {
    try {
      return step();
    } catch (error) {
      return this.#exception(error);
    }
  }

  /** It is not the last reply, so that the engine cuts the call and a generator is closed. */
  #exception(error: unknown): Reply {
    const thrown = (ball: Input): Reply => ({
      kind: "exception",
      term: encode(ball),
      isLast: false,
    });
    if (error instanceof PrologError) return this.#guarded(() => thrown(error.term));
    const [name, message] =
      error instanceof Error ? [error.name, error.message] : ["Error", textOf(error)];
    const formal = new Compound("javascript_error", [name, new PrologString(message)]);
    this.#thrown = { error, formal: JSON.stringify(encode(formal)) };
    return thrown(new Compound("error", [formal, new Var()]));
  }

  /** Lets a generator that has been cut run its `finally`. */
  #close(call: Call): void {
    const closed = call.solutions?.return?.();
    if (hasMethod(closed, "then")) Promise.resolve(closed).catch(this.#fail);
  }
}
