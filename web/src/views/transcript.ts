// The queries so far, with what each wrote and answered. It keeps a bounded amount, and drops the oldest first.

import type { Outcome } from "hornbill/tooling";
import { button, element, find } from "../dom.ts";
import { weigh } from "../engine/outbox.ts";
import type { Batch, Shown } from "../engine/protocol.ts";
import { type Board, costChart, drawBoard } from "../pictures/index.ts";
import { counted } from "../words.ts";
import { announce } from "./notices.ts";
import { type Places, TerminalText } from "./terminal-text.ts";

const KEPT_WEIGHT = 450_000;
const BLOCK_WEIGHT = 60;
/** A line in columns. Wrapping would spoil its table, so that scrolls sideways. */
const COLUMNS = /\S {2,40}\S.{0,40} {2}\S/;
const ANNOUNCED_CHARACTERS = 600;

export class Transcript {
  private readonly view = find("div", "transcript");
  private readonly droppedNote = element(
    "p",
    { className: "note" },
    "Earlier output was dropped, to keep the page quick.",
  );
  private readonly weights = new Map<HTMLElement, number>();
  private weight = 0;
  private streams: Record<"output" | "message", TerminalText>;
  /** The block that has the unfinished last line. */
  private openLine?: HTMLElement;
  private chart?: ReturnType<typeof costChart>;
  private unannounced = "";

  constructor(private readonly places: Places) {
    this.streams = this.newStreams();
  }

  clear(): void {
    this.view.replaceChildren();
    this.weights.clear();
    this.weight = 0;
    this.openLine = undefined;
  }

  begin(query: string): void {
    this.streams = this.newStreams();
    this.chart = undefined;
    this.unannounced = "";
    if (query !== "") this.append(element("h3", { className: "query" }, query));
    this.view.scrollTop = this.view.scrollHeight;
  }

  show({ shown, costs }: Batch): void {
    if (shown.length + costs.length === 0) return;
    this.following(() => {
      for (const { seconds, best, bound } of costs) {
        if (!this.chart) this.append(element("div", { className: "costs" }, (this.chart = costChart()).element));
        this.chart.add(seconds, best, bound);
      }
      for (const item of shown) this.showItem(item);
    });
  }

  end(outcome: Outcome): void {
    if (outcome === "failed") this.add(element("div", { className: "answer failed" }, "false."));
    if (outcome === "halted") this.note("The program called halt. What is loaded stays.");
  }

  typed(text: string): void {
    this.following(() => this.appendText([element("kbd", {}, text)], text));
  }

  note(text: string, isFault = false): void {
    this.add(element("p", { className: isFault ? "note fault" : "note" }, text));
  }

  add(block: HTMLElement): void {
    this.following(() => this.append(block));
  }

  reveal(): void {
    if (!this.view.hidden) return;
    this.view.hidden = false;
    this.view.scrollTop = this.view.scrollHeight;
  }

  /** Reads out what has come since the user last acted. */
  announce(): void {
    if (this.unannounced !== "") announce(this.unannounced);
    this.unannounced = "";
  }

  private newStreams(): Record<"output" | "message", TerminalText> {
    return { output: new TerminalText(this.places), message: new TerminalText(this.places) };
  }

  private showItem(item: Shown): void {
    if (item.kind === "dropped")
      this.append(element("p", { className: "note" }, `… ${counted(item.characters, "character")} dropped …`));
    else if (item.kind === "answer") this.append(this.answer(item.text, item.more, item.boards));
    else this.appendText(this.streams[item.kind].render(item.text), item.text);
  }

  private answer(text: string, more: boolean, boards: Board[]): HTMLElement {
    const block = element("div", { className: "answer" }, element("span", {}, text + (more ? " ;" : ".")));
    for (const board of boards) {
      let drawn: HTMLElement | undefined;
      const toggle: HTMLButtonElement = button(board.label, () => {
        if (drawn) drawn.hidden = !drawn.hidden;
        else toggle.after((drawn = element("div", { className: "shown-board" }, drawBoard(board))));
        toggle.ariaExpanded = String(!drawn.hidden);
        drawn.scrollIntoView({ block: "nearest" });
      });
      toggle.ariaExpanded = "false";
      block.append(toggle);
    }
    return block;
  }

  // A finished line is never added to, so that the browser lays out only the new block.
  private appendText(nodes: (Node | string)[], text: string): void {
    const added = element("span", {}, ...nodes);
    let block = this.openLine;
    if (block && (this.weights.get(block) ?? Infinity) < KEPT_WEIGHT / 20) {
      block.append(added);
      this.count(block, weigh(text), added.textContent);
    } else {
      block = element("div", { className: "output" }, added);
      this.append(block, weigh(text));
    }
    if (COLUMNS.test(text)) block.classList.add("table");
    this.openLine = added.textContent.endsWith("\n") ? undefined : block;
  }

  private append(block: HTMLElement, weight = weigh(block.textContent)): void {
    this.openLine = undefined;
    this.view.append(block);
    this.count(block, weight + BLOCK_WEIGHT, `${block.textContent}\n`);
  }

  private count(block: HTMLElement, weight: number, text: string): void {
    this.unannounced = (this.unannounced + text).slice(-ANNOUNCED_CHARACTERS);
    this.weights.set(block, (this.weights.get(block) ?? 0) + weight);
    this.weight += weight;
    for (const [oldest, itsWeight] of this.weights) {
      if (this.weight <= KEPT_WEIGHT || oldest === block) break;
      oldest.remove();
      this.weights.delete(oldest);
      this.weight -= itsWeight;
      this.view.prepend(this.droppedNote);
    }
  }

  /** Keeps the end in view, unless the user has scrolled away from it. */
  private following(change: () => void): void {
    const { view } = this;
    const atEnd = view.scrollHeight - view.scrollTop - view.clientHeight < 120;
    change();
    if (atEnd) view.scrollTop = view.scrollHeight;
  }
}
