// The query field with its history, the buttons that drive a query, and the field for a program's input.
//
// A query stays in the field after it is run, selected. So it can be run again, drawn or shared, and typing replaces it.

import * as v from "valibot";
import { button, find } from "../dom.ts";
import type { Choice } from "../engine/protocol.ts";
import type { State } from "../engine/runner.ts";
import { HISTORY_QUERIES } from "../limits.ts";
import { recall, remember } from "../work/preferences.ts";

export interface PromptListener {
  run(): void;
  choose(choice: Choice): void;
  stop(): void;
  type(text: string | null): void;
  queryChanged(query: string): void;
}

export class Prompt {
  private readonly field = find("textarea", "query");
  private readonly input = find("input", "input");
  private readonly buttons = { next: find("button", "next"), all: find("button", "all"), stop: find("button", "stop") };
  private history = recall("history", v.array(v.string()), []);
  /** While the user goes through the history: the queries, oldest first, with what they had typed last. */
  private browsing?: { queries: string[]; index: number };
  private state: State = "idle";

  constructor(private readonly listener: PromptListener) {
    find("button", "run").onclick = () => listener.run();
    this.buttons.next.onclick = () => listener.choose("next");
    this.buttons.all.onclick = () => listener.choose("all");
    this.buttons.stop.onclick = () => listener.stop();
    find("button", "earlier").onclick = () => this.browse(-1);
    find("button", "later").onclick = () => this.browse(1);
    find("button", "skip").onclick = () => this.selectQuery();
    find("button", "end-input").onclick = () => listener.type(null);
    find("form", "input-form").onsubmit = (event) => {
      event.preventDefault();
      listener.type(`${this.input.value}\n`);
      this.input.value = "";
    };
    this.input.onkeydown = (event) => {
      if (!event.ctrlKey || event.key !== "d") return;
      event.preventDefault();
      listener.type(null);
    };
    // A field of one line would join pasted lines into one.
    this.input.onpaste = (event) => {
      const lines = (event.clipboardData?.getData("text") ?? "").split(/\r\n?|\n/);
      if (lines.length === 1 || this.state !== "input") return;
      event.preventDefault();
      const unfinished = lines.pop() ?? "";
      listener.type(`${this.input.value}${lines.join("\n")}\n`);
      this.input.value = unfinished;
    };
    this.field.oninput = () => {
      this.browsing = undefined;
      this.changed();
    };
    this.field.onkeydown = (event) => {
      if (!event.isComposing && this.obey(event)) event.preventDefault();
    };
    document.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.defaultPrevented && !document.querySelector("dialog")) listener.stop();
    });
    new ResizeObserver(() => requestAnimationFrame(() => this.fit())).observe(find("div", "query-field"));
  }

  /** A query pasted from a book or a comment may start with the prompt. */
  get query(): string {
    return this.field.value.trim().replace(/^\?-\s*/, "");
  }

  open(query: string, samples: string[]): void {
    this.field.value = query;
    this.browsing = undefined;
    this.fit();
    this.offer(samples);
  }

  offer(samples: string[]): void {
    const choose = (sample: string): void => {
      this.field.value = sample;
      this.changed();
      this.listener.run();
    };
    find("div", "samples").replaceChildren(
      ...samples.map((sample) => button(sample, () => choose(sample), { title: sample })),
    );
  }

  /** Adds the query to the history, which another tab may have added to meanwhile. */
  accept(): void {
    const { query } = this;
    const earlier = recall("history", v.array(v.string()), this.history).filter((other) => other !== query);
    if (query !== "") remember("history", (this.history = [...earlier, query].slice(-HISTORY_QUERIES)));
    this.browsing = undefined;
    if (document.activeElement === this.field) this.field.select();
  }

  setState(state: State): void {
    this.state = state;
    const form = find("form", "input-form");
    const { next, all, stop } = this.buttons;
    const focused = document.activeElement;
    // Next, All and the input field stay while the query runs on. Taking them away would take the focus with them.
    if (state !== "running") {
      next.disabled = all.disabled = state !== "more";
      form.hidden = state !== "input";
    }
    stop.disabled = state === "idle";
    find("div", "prompt").dataset.state = state;
    if (state === "input") this.input.focus();
    else if (form.hidden && form.contains(focused)) this.selectQuery();
    else if (focused instanceof HTMLButtonElement && focused.disabled) find("button", "run").focus();
  }

  setStatus(text: string): void {
    find("span", "status").textContent = text;
  }

  private selectQuery(): void {
    this.field.focus();
    this.field.select();
  }

  /** Whether the key is one of the prompt's own. */
  private obey({ key, shiftKey, altKey }: KeyboardEvent): boolean {
    const { value, selectionStart, selectionEnd } = this.field;
    const untouched = selectionEnd - selectionStart === value.length;
    if (key === "Enter" && !shiftKey) this.listener.run();
    else if ((key === ";" || key === " ") && untouched) this.listener.choose("next");
    else if (shiftKey || altKey) return false;
    else if (key === "ArrowUp" && !value.slice(0, selectionStart).includes("\n")) this.browse(-1);
    else if (key === "ArrowDown" && !value.slice(selectionEnd).includes("\n")) this.browse(1);
    else return false;
    return true;
  }

  private browse(step: number): void {
    if (!this.browsing) {
      const queries = [...this.history.filter((query) => query !== this.query), this.field.value];
      this.browsing = { queries, index: queries.length - 1 };
    }
    const { queries, index } = this.browsing;
    this.browsing.index = Math.max(0, Math.min(index + step, queries.length - 1));
    this.field.value = queries[this.browsing.index];
    this.changed();
  }

  private changed(): void {
    this.fit();
    this.listener.queryChanged(this.field.value);
  }

  private fit(): void {
    this.field.style.height = "auto";
    this.field.style.height = `${this.field.scrollHeight}px`;
  }
}
