/** The settings of an engine and of a call, and the checks on them. */

import type { FileContent } from "./files.js";

export interface EngineOptions {
  /** Bytes for terms and stacks: 512 MiB, unless this is less. Clauses may take as much again. */
  memoryLimit?: number;
  /** For each query, over all its answers. */
  inferenceLimit?: number;
  /** Seconds for each query, without the time between its answers. */
  timeLimit?: number;
  /** The files that the engine starts with, by path. */
  files?: Record<string, FileContent>;
  /**
   * All of `user_input`, or a function that is asked for more whenever the program needs it. `null`
   * or no text is the end of the input. The signal aborts if the query ends meanwhile.
   */
  input?: string | ((signal: AbortSignal) => Promise<string | null> | string | null);
  /** Gets what is written to `user_output`. By default, each line goes to `console.log`. */
  output?: (text: string) => void;
  /** The same for `user_error`, with `console.error`. */
  errorOutput?: (text: string) => void;
  /**
   * Asked ten times a second while a query runs, and `true` stops it. Unlike a signal, it also reaches
   * a step that keeps the event loop waiting, such as SAT solving.
   */
  shouldStop?: () => boolean;
}

export interface RunOptions {
  /** Stops the query. What is loaded stays. */
  signal?: AbortSignal;
}

export const ENGINE_OPTIONS = [
  "memoryLimit",
  "inferenceLimit",
  "timeLimit",
  "files",
  "input",
  "output",
  "errorOutput",
  "shouldStop",
];

const MIB = 2 ** 20;
/** WebAssembly has 4 GiB of addresses, and stacks that grow by moving use up six times their limit. */
const MOST_MEMORY = 512 * MIB;

/** The entries of a `Map`, say, are not properties, and would be passed over. */
export function expectRecord(value: unknown, what: string): void {
  if (Object.prototype.toString.call(value) !== "[object Object]") {
    throw new TypeError(`${what} must be a plain object`);
  }
}

/** A misspelt limit would otherwise just not hold. */
export function expectOptions(options: object, known: readonly string[]): void {
  if (options instanceof AbortSignal) throw new TypeError("give the signal as `{ signal }`");
  expectRecord(options, "the options");
  if (
    "signal" in options &&
    !(options.signal === undefined || options.signal instanceof AbortSignal)
  ) {
    throw new TypeError("a signal must be an AbortSignal, such as `controller.signal`");
  }
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new TypeError(`unknown option \`${unknown}\`: the options are ${known.join(", ")}`);
  }
}

function within(name: string, value: unknown, least: number, most: number): number | undefined {
  if (value === undefined || (typeof value === "number" && least <= value && value <= most)) {
    return value;
  }
  throw new RangeError(`${name} must be a number from ${least} to ${most}`);
}

/** The limits as the engine takes them. */
export function limitsOf({ memoryLimit, inferenceLimit, timeLimit }: EngineOptions): object {
  const inferences = within("inferenceLimit", inferenceLimit, 0, Infinity) ?? Infinity;
  return {
    memoryLimit: Math.floor(within("memoryLimit", memoryLimit, MIB, MOST_MEMORY) ?? MOST_MEMORY),
    inferenceLimit: inferences > Number.MAX_SAFE_INTEGER ? null : Math.floor(inferences),
    timeLimit: within("timeLimit", timeLimit, 0, Infinity),
  };
}
