// Holds what a query has to show until it is sent to the page, and keeps a flood from reaching it.
//
// After each thing that the user does, a generous amount passes whole. Beyond that, each batch has only
// the latest output, and says how much was left out. So the user sees how a flood begins and how it
// ends, and the page's work per second is bounded however fast the program writes.

import type { Term } from "hornbill";

export type Piece =
  | { kind: "output" | "message"; text: string }
  | { kind: "answer"; text: string; more: boolean; values: Record<string, Term> }
  | { kind: "dropped"; text: ""; characters: number };

const BURST = 200_000;
const LATEST = 4_000;
const LINE = 30;

/** Roughly what it costs to lay out some text. A line, or a change of colour, costs much more than a character. */
export function weigh(text: string): number {
  let weight = text.length;
  for (let index = 0; index < text.length; index++)
    if (text[index] === "\n" || text[index] === "\u001b") weight += LINE;
  return weight;
}

const weighPiece = (piece: Piece): number => weigh(piece.text) + (piece.kind === "answer" ? 2 * LINE : 0);

export class Outbox {
  private allowance = BURST;
  private first: Piece[] = [];
  private latest: Piece[] = [];
  private latestWeight = 0;
  private dropped = 0;

  get flooded(): boolean {
    return this.allowance <= 0;
  }

  renew(): void {
    this.allowance = BURST;
  }

  write(kind: "output" | "message", text: string): void {
    // In parts, so that one huge write is thinned like many small ones.
    for (let from = 0; from < text.length; from += 100) this.add({ kind, text: text.slice(from, from + 100) });
  }

  add(piece: Piece): void {
    if (!this.flooded) {
      this.allowance -= weighPiece(piece);
      this.first.push(piece);
      return;
    }
    this.latest.push(piece);
    this.latestWeight += weighPiece(piece);
    if (this.latestWeight > 2 * LATEST) this.thin();
  }

  /** Empties the outbox. Text that follows text of the same kind is joined to it. */
  take(): Piece[] {
    const gap: Piece[] = this.dropped > 0 ? [{ kind: "dropped", text: "", characters: this.dropped }] : [];
    const batch: Piece[] = [];
    for (const piece of [...this.first, ...gap, ...this.latest]) {
      const last = batch.at(-1);
      if (last?.kind === piece.kind && piece.kind !== "answer") last.text += piece.text;
      else batch.push(piece);
    }
    this.first = [];
    this.latest = [];
    this.latestWeight = this.dropped = 0;
    return batch;
  }

  private thin(): void {
    let count = 0;
    while (this.latestWeight > LATEST && count < this.latest.length - 1) {
      const piece = this.latest[count++];
      this.latestWeight -= weighPiece(piece);
      this.dropped += piece.text.length;
    }
    this.latest = this.latest.slice(count);
  }
}
