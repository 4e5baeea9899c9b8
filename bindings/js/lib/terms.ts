/** The terms that have no form of their own in JavaScript. */

/**
 * A term as it comes out. An atom is a string and a list an array. An integer is a number, or a
 * bigint beyond 2^53. A float is a number too, unless it is whole.
 */
export type Term =
  number | bigint | string | Term[] | Float | Rational | PrologString | Compound | Var | Dict;

/**
 * What can go in: a term, a boolean for `true` or `false`, `null` for a new variable, and a `Map` or
 * a plain object for a list of pairs.
 */
export type Input =
  | Term
  | boolean
  | null
  | readonly Input[]
  | Compound<Input>
  | Dict<Input>
  | ReadonlyMap<Input, Input>
  | { readonly [key: string]: Input };

/** An unbound variable. In a query, those of one name are the same; each `_` is a new one. */
export class Var {
  constructor(readonly name = "_") {}
}

/** A compound term, such as the pair `new Compound("-", [key, value])`. */
export class Compound<Argument = Term> {
  constructor(
    readonly name: string,
    readonly args: Argument[],
  ) {}
}

/** A Prolog string. A plain string is an atom. */
export class PrologString {
  constructor(readonly text: string) {}

  toString(): string {
    return this.text;
  }
}

/** A float that would otherwise pass for an integer, such as `2.0`. */
export class Float {
  constructor(readonly value: number) {}

  valueOf(): number {
    return this.value;
  }

  toString(): string {
    return String(this.value);
  }
}

/** A fraction. */
export class Rational {
  constructor(
    readonly numerator: bigint,
    readonly denominator: bigint,
  ) {}
}

/** A Prolog dict, whose tag is a new variable unless it is given. */
export class Dict<Value = Term> extends Map<string | number, Value> {
  constructor(
    entries: Iterable<readonly [string | number, Value]> = [],
    readonly tag: Term = new Var(),
  ) {
    super(entries);
  }
}

/**
 * The value of each variable whose name does not start with `_`. `constraints` has the goals that
 * still constrain the unbound ones, and is not among the enumerable keys.
 */
export type Answer = Record<string, Term> & { readonly constraints: Term[] };
