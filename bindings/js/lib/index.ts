/** An embeddable Prolog with a native CLP(FD) solver, as WebAssembly. */

export { Engine } from "./engine.js";
export type { Bindings } from "./engine.js";
export {
  EngineCrashed,
  Halt,
  Interrupted,
  LimitExceeded,
  PrologError,
  PrologSyntaxError,
} from "./errors.js";
export type { FileContent, FileEntry, Files } from "./files.js";
export type { EngineOptions, RunOptions } from "./options.js";
export type { Predicate, Solution } from "./predicates.js";
export { Compound, Dict, Float, PrologString, Rational, Var } from "./terms.js";
export type { Answer, Input, Term } from "./terms.js";
