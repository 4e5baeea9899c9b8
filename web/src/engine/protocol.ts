// What the worker that runs queries tells the page, and asks of it.

import type { Outcome, Progress } from "hornbill/tooling";
import type { Board } from "../pictures/index.ts";

export type Shown =
  | { kind: "output" | "message"; text: string }
  | { kind: "answer"; text: string; more: boolean; boards: Board[] }
  | { kind: "dropped"; characters: number };

export interface Cost {
  seconds: number;
  best: string;
  bound?: string;
}

export interface Batch {
  shown: Shown[];
  costs: Cost[];
  progress?: Progress;
}

export interface FileChanges {
  written: { name: string; content: string | Uint8Array }[];
  removed: string[];
  /** How many more were written than the limits allow to be sent. */
  leftOut: number;
}

export type Choice = "next" | "all" | "stop";

export interface Page {
  show(batch: Batch): void;
  filesChanged(changes: FileChanges): void;
  /** There may be another answer. */
  choose(): Promise<Choice>;
  /** The program waits for input. Null is the end of the input. */
  read(): Promise<string | null>;
}

export interface Loading {
  outcome: Outcome;
  /** Whether it gave errors, warnings or other messages. */
  hadMessages: boolean;
}

export type Drawn = { json: unknown; output: string } | { error: string };
