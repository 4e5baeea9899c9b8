/** The ways in which a query can end badly. */

import type { Term } from "./terms.js";

/** An exception that nothing caught. A predicate in JavaScript throws one to throw `term`. */
export class PrologError extends Error {
  override name = "PrologError";
  readonly term: Term;
  /** The message as the prompt shows it, with the source line and hints. */
  report: string;
  file?: string;
  line?: number;
  column?: number;

  constructor(term: Term, message = "a Prolog exception") {
    super(message);
    this.term = term;
    this.report = message;
  }
}

/** Text could not be read as Prolog. */
export class PrologSyntaxError extends PrologError {
  override name = "PrologSyntaxError";
}

/** The query used more memory, inferences or time than the engine allows. */
export class LimitExceeded extends PrologError {
  override name = "LimitExceeded";
}

/** `abort/0` stopped the query. */
export class Interrupted extends PrologError {
  override name = "Interrupted";
}

/** The program called `halt/1`. The engine goes on. */
export class Halt extends PrologError {
  override name = "Halt";
  status = 0;
}

/** The engine itself has failed, or was refused memory. Make a new one. */
export class EngineCrashed extends Error {
  override name = "EngineCrashed";
}
