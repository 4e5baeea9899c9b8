/** Terms and errors in JSON, as `../src/terms.rs` reads and writes them. */

import { Halt, Interrupted, LimitExceeded, PrologError, PrologSyntaxError } from "./errors.js";
import { Compound, Dict, Float, PrologString, Rational, Var } from "./terms.js";
import type { Answer, Term } from "./terms.js";

type Token =
  | number
  | string
  | ["var" | "string" | "float" | "integer", string]
  | ["rational", string, string]
  | ["list" | "dict", number]
  | ["compound", number, string];

/** The parts of a term come before it, so that neither side recurses. */
export type WireTerm = Token[];

/** The JSON of a term that comes out, where `["same", n]` stands for what the nth token made. */
export type WireText = string;

export interface WireAnswer {
  bindings: [string, WireText][];
  constraints: WireText[];
}

export interface WireError {
  kind: keyof typeof ERRORS;
  status: number | null;
  term: WireText;
  message: string;
  report: string;
  place: { file: string | null; line: number; column: number } | null;
}

const ERRORS = {
  exception: PrologError,
  syntax: PrologSyntaxError,
  limit: LimitExceeded,
  interrupted: Interrupted,
  halt: Halt,
};

/** The most parts of a value that goes in. It also ends the walk of one that holds itself. */
const MAX_PARTS = 5_000_000;

function floatToken(value: number): Token {
  return ["float", Object.is(value, -0) ? "-0" : String(value)];
}

function pairs(entries: Iterable<[unknown, unknown]>): [Token, unknown[]] {
  const items = Array.from(entries, (entry) => new Compound("-", entry));
  return [["list", items.length], items];
}

function opened(value: unknown): [Token, unknown[]?] {
  switch (typeof value) {
    case "string":
      return [value];
    case "boolean":
      return [String(value)];
    case "bigint":
      return [["integer", String(value)]];
    case "number":
      // Adding 0 makes -0 the integer 0.
      return [Number.isSafeInteger(value) ? value + 0 : floatToken(value)];
  }
  if (value === null) return [["var", "_"]];
  if (Array.isArray(value)) return [["list", value.length], value];
  if (value instanceof Compound && typeof value.name === "string" && Array.isArray(value.args)) {
    return [["compound", value.args.length, value.name], value.args];
  }
  if (value instanceof Var && typeof value.name === "string") return [["var", value.name]];
  if (value instanceof PrologString && typeof value.text === "string")
    return [["string", value.text]];
  if (value instanceof Float && typeof value.value === "number") return [floatToken(value.value)];
  if (value instanceof Rational) {
    if (Number(value.denominator) === 0) throw new RangeError("a denominator cannot be zero");
    return [["rational", String(value.numerator), String(value.denominator)]];
  }
  if (value instanceof Dict) {
    const parts = [value.tag, ...Array.from(value as Dict<unknown>).flat()];
    return [["dict", parts.length], parts];
  }
  if (value instanceof Map) return pairs(value);
  const prototype: unknown = typeof value === "object" && Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) {
    return pairs(Object.entries(value as object));
  }
  const kind = typeof value === "object" ? `this ${value.constructor.name}` : `\`${typeof value}\``;
  throw new TypeError(`${kind} cannot be made into a Prolog term`);
}

export function encode(value: unknown): WireTerm {
  const tokens: Token[] = [];
  const pending = [value];
  while (pending.length > 0) {
    const [token, parts = []] = opened(pending.pop());
    tokens.push(token);
    if (tokens.length + pending.length + parts.length > MAX_PARTS) {
      throw new RangeError("the value holds itself, or has more than five million parts");
    }
    for (const part of parts) pending.push(part);
  }
  return tokens.reverse();
}

function closed(token: Exclude<Token, number | string>, made: Term[]): Term {
  const parts = (count: number): Term[] => made.splice(made.length - count);
  switch (token[0]) {
    case "var":
      return new Var(token[1]);
    case "string":
      return new PrologString(token[1]);
    case "integer":
      return BigInt(token[1]);
    case "float": {
      const value = Number(token[1]);
      return Number.isInteger(value) ? new Float(value) : value;
    }
    case "rational":
      return new Rational(BigInt(token[1]), BigInt(token[2]));
    case "list":
      return parts(token[1]);
    case "compound":
      return new Compound(token[2], parts(token[1]));
    case "dict": {
      const [tag, ...rest] = parts(token[1]);
      const dict = new Dict([], tag);
      for (let at = 0; at < rest.length; at += 2) {
        (dict as Map<unknown, unknown>).set(rest[at], rest[at + 1]);
      }
      return dict;
    }
  }
}

export function decode(text: WireText): Term {
  const made: Term[] = [];
  const all: Term[] = [];
  for (const token of JSON.parse(text) as (Token | ["same", number])[]) {
    const term =
      typeof token !== "object" ? token : token[0] === "same" ? all[token[1]] : closed(token, made);
    if (term === undefined) throw new Error("the engine has sent a malformed term");
    made.push(term);
    all.push(term);
  }
  return made[0] ?? new Var();
}

export function decodeAnswer({ bindings, constraints }: WireAnswer): Answer {
  const answer = Object.fromEntries(bindings.map(([name, value]) => [name, decode(value)]));
  return Object.defineProperty(answer, "constraints", { value: constraints.map(decode) }) as Answer;
}

export function decodeError({
  kind,
  status,
  term,
  message,
  report,
  place,
}: WireError): PrologError {
  const error = new ERRORS[kind](decode(term), message);
  error.report = report;
  if (error instanceof Halt) error.status = status ?? 0;
  if (place) {
    Object.assign(error, { line: place.line, column: place.column });
    if (place.file !== null) error.file = place.file;
  }
  return error;
}
