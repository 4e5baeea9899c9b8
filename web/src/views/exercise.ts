// Checks the program against a .qa file, as `hornbill test` does, and shows which queries pass.

import { proxy } from "comlink";
import type { Verdict } from "hornbill/tooling";
import { button, element, find } from "../dom.ts";
import type { Place } from "../editor/editor.ts";
import type { ExerciseApi } from "../engine/exercise.worker.ts";
import { Thread } from "../engine/thread.ts";
import { EXERCISE_SECONDS } from "../limits.ts";
import { messageOf } from "../words.ts";
import { contentsOf, isExercise, type SourceFile } from "../work/program.ts";
import type { Work } from "../work/work.ts";

export const exercisesOf = (work: Work): SourceFile[] =>
  work.program.files.filter((file) => isExercise(file.name) && !file.written);

export class ExerciseView {
  private readonly summary = element("p", { className: "summary", role: "status" });
  private readonly list = element("ol");
  private readonly action = button("Check", () => (this.thread ? this.stop() : this.check()), { className: "primary" });
  private thread?: Thread<ExerciseApi>;
  private work?: Work;
  private checkedEdition?: number;

  constructor(private readonly goTo: (place: Place) => void) {
    find("div", "exercise").append(element("div", { className: "heading" }, this.action, this.summary), this.list);
  }

  open(work: Work): void {
    this.stop();
    this.work = work;
    this.checkedEdition = undefined;
    this.refresh();
  }

  /** Before a check, shows what is asked for. After one, says if its results are out of date. */
  refresh(): void {
    if (!this.work || this.thread || this.checkedEdition === this.work.edition) return;
    this.summary.className = "summary";
    if (this.checkedEdition !== undefined) {
      this.summary.textContent = "The files have changed since this check.";
      return;
    }
    this.summary.textContent = "Your program should give these answers.";
    const texts = exercisesOf(this.work).flatMap(({ content }) => (typeof content === "string" ? [content] : []));
    this.list.replaceChildren(...texts.map((text) => element("li", {}, element("pre", {}, text))));
  }

  stop(): void {
    this.thread?.end(new Error("Stopped."));
  }

  async check(): Promise<void> {
    const { work } = this;
    if (!work || this.thread) return;
    work.touched = true;
    const thread = new Thread<ExerciseApi>(
      new Worker(new URL("../engine/exercise.worker.ts", import.meta.url), { type: "module", name: "exercise" }),
    );
    this.thread = thread;
    this.checkedEdition = work.edition;
    this.action.textContent = "Stop checking";
    this.summary.className = "summary";
    this.summary.textContent = "Checking…";
    this.list.replaceChildren();
    const files = contentsOf(work.program);
    const verdicts: boolean[] = [];
    try {
      for (const { name, content } of exercisesOf(work)) {
        if (typeof content !== "string") throw new Error(`${name} is not UTF-8 text.`);
        const report = (verdict: Verdict): void => {
          verdicts.push(verdict.passed);
          this.list.append(this.row(name, verdict));
        };
        await thread.call((api) => api.check(content, files, proxy(report)));
      }
      const passed = verdicts.filter(Boolean).length;
      this.summary.textContent =
        verdicts.length === 0 ? "The exercise has no queries." : `${passed} of ${verdicts.length} pass.`;
      this.summary.classList.toggle("complete", passed > 0 && passed === verdicts.length);
    } catch (error) {
      this.summary.textContent = `The check did not finish. ${messageOf(error)}`;
    } finally {
      thread.end();
      this.thread = undefined;
      this.action.textContent = "Check";
      this.refresh();
    }
  }

  private row(file: string, { line, query, passed, expected, actual, timedOut }: Verdict): HTMLElement {
    const mark = element(
      "span",
      { className: "mark", role: "img", ariaLabel: passed ? "Passes:" : "Fails:" },
      passed ? "✓" : "✗",
    );
    const row = element(
      "li",
      { className: passed ? "passed" : "failed" },
      mark,
      button(query, () => this.goTo({ file, line }), { className: "place" }),
    );
    const side = (title: string, text: string): HTMLElement =>
      element("div", {}, element("h3", {}, title), element("pre", {}, text));
    const heading = timedOut ? `Stopped after ${EXERCISE_SECONDS} seconds` : "Your program gives";
    if (!passed)
      row.append(element("div", { className: "comparison" }, side("Expected", expected), side(heading, actual)));
    return row;
  }
}
