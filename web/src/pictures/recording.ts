// The goals of support.pl, and the JSON that each gives. A place is "file:line", or "".

import type { Stage } from "./stage.ts";

export interface Recording {
  /** "stopped" is at the limit of nodes or prunings, and "more" after as many answers as were asked for. */
  ending: "finished" | "stopped" | "more" | "raised";
  error: string | null;
  /** What the program wrote. */
  output: string;
}

export type NodeKind = "goal" | "answer" | "failure" | "error" | "solved" | "cut" | "untried" | "stopped";

/** A node of the search tree, with the branch that leads to it. */
export interface RecordedNode {
  /** An index, or -1 for the root. Nodes are in the order of the search. */
  parent: number;
  /** Such as "clause 2", or a decision of labeling if `decided`. */
  way: string;
  wayPlace: string;
  decided: boolean;
  bindings: string[];
  kind: NodeKind;
  lines: string[];
  waiting: string[];
  place: string;
}

export interface TreeRecording extends Recording {
  nodes: RecordedNode[];
  /** Whether the program uses library(clpfd). */
  constrained: boolean;
}

export type Cell = { variable: string } | { given: string };
/** Each interval's bounds, as digits, "inf" or "sup". */
export type Intervals = [string, string][];

export interface Narrowing {
  kind: "narrowing";
  cause: "posted" | "woken" | "decided" | "bound";
  text: string;
  place: string;
  /** The variables of the constraint. */
  scope: string[];
  fails: boolean;
  changes: { name: string; from: Intervals; to: Intervals }[];
}

/** Events count from 1, and the parent of the first is 0. */
export type DomainEvent = { parent: number } & (
  | Narrowing
  | { kind: "list"; name: string; rows: Cell[][] }
  | { kind: "branch"; values: [name: string, value: string][] }
  | { kind: "answer"; text: string }
  | { kind: "other" }
);

export interface DomainRecording extends Recording {
  events: DomainEvent[];
}

export interface ProofStep {
  /** An index, or -1 for a goal of the query. Parents come first. */
  parent: number;
  text: string;
  kind: "rule" | "fact" | "library";
  /** Of the clause, or for a library predicate of the call. */
  place: string;
  remark: string;
  /** How many steps directly under this one were left out, for lack of room. */
  omitted: number;
}

export interface Proof {
  answer: string[];
  steps: ProofStep[];
  remarks: string;
}

export interface ProofRecording extends Recording {
  proofs: Proof[];
  /** The explanation, if there is no proof. */
  failure: string | null;
}

async function record<T extends Recording>(stage: Stage, query: string, name: string, limits: string): Promise<T> {
  const { json, output } = await stage.run(`'$pictures':${name}(Query, ${limits}, Json)`, { Query: query });
  return { ...(json as T), output };
}

export function recordTree(stage: Stage, query: string, nodes: number, onlyLabeling: boolean): Promise<TreeRecording> {
  return record(stage, query, "tree", `${nodes}, ${onlyLabeling ? "labeling" : "all"}`);
}

export function recordDomains(
  stage: Stage,
  query: string,
  prunings: number,
  answers: number,
): Promise<DomainRecording> {
  return record(stage, query, "domains", `${prunings}, ${answers}`);
}

export function recordProofs(stage: Stage, query: string, proofs: number, steps: number): Promise<ProofRecording> {
  return record(stage, query, "proofs", `${proofs}, ${steps}`);
}
