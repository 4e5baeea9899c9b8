import type { Remote } from "comlink";
import { isLink } from "../work/link.ts";
import { LOADER, loaderOf } from "../work/loads.ts";
import { isProlog, withNewlines } from "../work/program.ts";
import type { Work } from "../work/work.ts";
import type { AnalysisApi } from "./analysis.worker.ts";
import { Thread } from "./thread.ts";

/** Loading for analysis has a limit of its own. A worker that is silent for this long is stuck in one built-in. */
const PATIENCE = 30_000;

/** Asks the language server's analysis about the files as they are now. */
export class Analyser {
  private thread?: Thread<AnalysisApi>;
  private sent = new Map<string, string>();

  /** Null if there is no analysis to be had. A worker that fails is replaced at the next question. */
  async ask<Result>(work: Work, question: (api: Remote<AnalysisApi>) => Promise<Result>): Promise<Result | null> {
    // Analysis runs the conditions of `:- if` and the expansion hooks, and opening a link must run nothing.
    if (isLink(work.origin) && !work.record && !work.touched) return null;
    if (!this.thread || this.thread.ended) {
      this.thread = new Thread(
        new Worker(new URL("./analysis.worker.ts", import.meta.url), { type: "module", name: "analysis" }),
      );
      this.sent = new Map();
    }
    const { thread } = this;
    const { changed, removed } = this.takeChanges(work);
    let watchdog: ReturnType<typeof setTimeout> | undefined;
    try {
      return await thread.call(async (api) => {
        watchdog = setTimeout(() => thread.end(), PATIENCE);
        const [, answer] = await Promise.all([api.update(changed, removed), question(api)]);
        return answer;
      });
    } catch (error) {
      console.warn("The analysis failed.", error);
      thread.end();
      return null;
    } finally {
      clearTimeout(watchdog);
    }
  }

  private takeChanges(work: Work): { changed: [string, string][]; removed: string[] } {
    const before = this.sent;
    this.sent = new Map();
    for (const { name, content, load } of work.program.files) {
      if (typeof content === "string" && (load || isProlog(name))) this.sent.set(name, withNewlines(content));
    }
    const loaded = work.program.files.filter(({ name, load }) => load && this.sent.has(name));
    this.sent.set(LOADER, loaderOf(loaded.map((file) => file.name)));
    return {
      changed: [...this.sent].filter(([name, text]) => before.get(name) !== text),
      removed: [...before.keys()].filter((name) => !this.sent.has(name)),
    };
  }
}
