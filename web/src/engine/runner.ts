// Runs the user's queries in a worker, one at a time, against the files as they are now.
//
// A worker loads one edition of a program. After a change, the next query gets a new worker, so nothing
// of the old text lingers: no clause, operator or flag. While nothing changes the worker stays, and so do
// the facts that queries have asserted. A crash, or a Stop that is not obeyed, is mended in the same way.

import { proxy } from "comlink";
import type { Outcome } from "hornbill/tooling";
import { STOP_SECONDS } from "../limits.ts";
import { messageOf } from "../words.ts";
import { contentsOf } from "../work/program.ts";
import type { Work } from "../work/work.ts";
import type { Batch, Choice, Drawn, FileChanges, Page } from "./protocol.ts";
import type { SessionApi } from "./session.worker.ts";
import { newStopSign } from "./stop-sign.ts";
import { Thread } from "./thread.ts";

/** "more" waits for the user to choose whether to go on, and "input" for them to type. */
export type State = "idle" | "running" | "more" | "input";

export interface RunnerListener {
  stateChanged(state: State): void;
  show(batch: Batch): void;
  filesChanged(work: Work, changes: FileChanges): void;
  /** A word from the playground itself. */
  note(text: string, isFault?: boolean): void;
}

class Unstoppable extends Error {}

function newSession(): Thread<SessionApi> {
  return new Thread(new Worker(new URL("./session.worker.ts", import.meta.url), { type: "module", name: "session" }));
}

export class Runner {
  state: State = "idle";
  private thread = newSession();
  /** What the worker was given. It has no edition if loading was stopped, or the user has asked for a fresh start. */
  private loaded?: { work: Work; edition?: number; hadMessages?: boolean };
  private turn: Promise<unknown> = Promise.resolve();
  private controller = new AbortController();
  private watchdog?: ReturnType<typeof setTimeout>;
  private answerChoice?: (choice: Choice) => void;
  private answerRead?: (text: string | null) => void;

  constructor(private readonly listener: RunnerListener) {}

  get started(): Promise<void> {
    return this.thread.started;
  }

  /** Resolves when the queries that have been asked so far have ended. */
  get ended(): Promise<unknown> {
    return this.turn;
  }

  /** Whether loading the program gave messages. */
  get loadedWithMessages(): boolean {
    return this.loaded?.hadMessages ?? false;
  }

  /** Stops the query before, and calls `begin` when that has ended. An empty query only loads the program. */
  async ask(
    work: Work,
    query: string,
    { begin, end }: { begin: () => void; end: (outcome: Outcome) => void },
  ): Promise<void> {
    await this.takeTurn(work, begin, async (thread) => {
      if (query !== "") end(await thread.call((api) => api.ask(query)));
    });
  }

  /** Null if the goal did not run to an end. */
  draw(work: Work, support: string, goal: string, text: Record<string, string>): Promise<Drawn | null> {
    return this.takeTurn(work, null, (thread) => thread.call<Drawn>((api) => api.draw(support, goal, text)));
  }

  /** Makes the next query start afresh, though no file has changed. */
  forget(): void {
    if (this.loaded) this.loaded = { work: this.loaded.work };
  }

  choose(choice: Choice): void {
    if (this.state !== "more") return;
    this.setState("running");
    this.answerChoice?.(choice);
  }

  type(text: string | null): void {
    if (this.state !== "input") return;
    this.setState("running");
    this.answerRead?.(text);
  }

  stop(): void {
    this.controller.abort();
    const { state, thread } = this;
    if (state === "idle") return;
    if (state === "more") this.choose("stop");
    else if (this.loaded)
      thread.call((api) => api.stop()).catch(() => "The running call reports a worker that has ended.");
    if (this.loaded) this.watchdog ??= setTimeout(() => thread.end(new Unstoppable()), STOP_SECONDS * 1000);
    else thread.end(new Unstoppable());
  }

  private setState(state: State): void {
    this.state = state;
    this.listener.stateChanged(state);
  }

  private takeTurn<Result>(
    work: Work,
    begin: (() => void) | null,
    job: (thread: Thread<SessionApi>) => Promise<Result>,
  ): Promise<Result | null> {
    this.stop();
    const { signal } = (this.controller = new AbortController());
    const turn = this.turn.then(async () => {
      if (signal.aborted) return null;
      work.touched = true;
      begin?.();
      this.setState("running");
      const sign = newStopSign();
      signal.addEventListener("abort", sign.raise);
      try {
        return (await this.load(work, signal, sign.address)) ? await job(this.thread) : null;
      } catch (error) {
        this.recover(error);
        return null;
      } finally {
        sign.raise();
        clearTimeout(this.watchdog);
        this.watchdog = undefined;
        this.setState("idle");
      }
    });
    this.turn = turn;
    return turn;
  }

  /** False if it was stopped. */
  private async load(work: Work, signal: AbortSignal, sign: string): Promise<boolean> {
    const isCurrent = !this.thread.ended && this.loaded?.work === work && this.loaded.edition === work.edition;
    if (!isCurrent && (this.loaded || this.thread.ended)) this.replaceWorker();
    // It is not waited for: the worker hears it before the next call, and a Stop must not come between.
    this.thread.call((api) => api.watch(sign)).catch(() => "The next call reports a worker that has ended.");
    if (isCurrent) return true;
    await this.thread.started;
    const loading: typeof this.loaded = { work, edition: work.edition };
    this.loaded = loading;
    const files = contentsOf(work.program);
    const names = work.program.files.filter((file) => file.load).map((file) => file.name);
    const page = proxy(this.pageFor(work, this.thread));
    const { outcome, hadMessages } = await this.thread.call((api) => api.load(page, files, names));
    loading.hadMessages = hadMessages;
    const finished = outcome !== "aborted";
    if (!finished) loading.edition = undefined;
    if (!finished || signal.aborted) this.listener.note("Stopped while loading.");
    else if (outcome === "halted") this.listener.note("The program called halt, which ended the loading there.");
    else if (outcome !== "succeeded") this.listener.note("The error ended the loading there.");
    else if (names.length > 0) this.listener.note(`Loaded ${names.join(", ")}.`);
    return finished && !signal.aborted;
  }

  private replaceWorker(): void {
    this.thread.end();
    this.thread = newSession();
    this.loaded = undefined;
  }

  private recover(error: unknown): void {
    const afterwards =
      "Your files are safe, and the next query loads them again. Facts that queries asserted are gone.";
    if (error instanceof Unstoppable && !this.loaded) this.listener.note("Stopped.");
    else if (error instanceof Unstoppable)
      this.listener.note(`The engine did not stop, so it was restarted. ${afterwards}`, true);
    else if (this.loaded)
      this.listener.note(`The engine crashed, and was restarted. ${afterwards} (${messageOf(error)})`, true);
    else this.listener.note(`The engine could not be started: ${messageOf(error)}. Run the query to try again.`, true);
    this.replaceWorker();
  }

  private pageFor(work: Work, thread: Thread<SessionApi>): Page {
    const waitFor = (state: State): void => {
      if (!thread.ended && this.watchdog === undefined) this.setState(state);
    };
    return {
      show: (batch) => {
        if (!thread.ended) this.listener.show(batch);
      },
      filesChanged: (changes) => this.listener.filesChanged(work, changes),
      choose: () =>
        new Promise((resolve) => {
          // The watchdog is set from Stop until the query ends. This question may have crossed with a Stop.
          if (this.watchdog !== undefined) resolve("stop");
          this.answerChoice = resolve;
          waitFor("more");
        }),
      read: () =>
        new Promise((resolve) => {
          this.answerRead = resolve;
          waitFor("input");
        }),
    };
  }
}
