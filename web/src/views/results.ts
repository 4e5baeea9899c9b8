// The pane beside the editor. It runs the prompt's query in the way that the chosen view needs.

import type { Progress } from "hornbill/tooling";
import { button, download, element, find } from "../dom.ts";
import type { Editor } from "../editor/editor.ts";
import type { FileChanges } from "../engine/protocol.ts";
import { Runner, type State } from "../engine/runner.ts";
import { FILE_BYTES, WRITTEN_BYTES, WRITTEN_FILES } from "../limits.ts";
import { draw, type PictureKind, type Stage, support } from "../pictures/index.ts";
import { counted, sizeInWords } from "../words.ts";
import type { Work } from "../work/work.ts";
import { exercisesOf, ExerciseView } from "./exercise.ts";
import { Prompt } from "./prompt.ts";
import { Transcript } from "./transcript.ts";

type View = "answers" | PictureKind | "exercise";

const VIEWS: [View, string][] = [
  ["answers", "Answers"],
  ["exercise", "Exercise"],
  ["tree", "Search tree"],
  ["why", "Why"],
  ["domains", "Domains"],
];
const FILES_NAMED = 5;

function progressInWords({ inferences, nodes, megabytes }: Progress): string {
  const short = (count: number): string => count.toLocaleString("en", { notation: "compact" });
  return `${short(inferences)} inferences${nodes > 0 ? `, ${short(nodes)} nodes` : ""}, ${Math.round(megabytes)} MB`;
}

export class Results {
  readonly runner: Runner;
  readonly prompt: Prompt;
  private readonly transcript: Transcript;
  private readonly exercise: ExerciseView;
  private readonly tabs = new Map(VIEWS.map(([view, label]) => [view, button(label, () => this.choose(view))]));
  private view: View = "answers";
  private work?: Work;

  constructor(private readonly editor: Editor) {
    this.transcript = new Transcript({
      names: () => this.work?.program.files.filter((file) => !file.written).map((file) => file.name) ?? [],
      goTo: (place) => editor.goTo(place),
    });
    this.exercise = new ExerciseView((place) => editor.goTo(place));
    this.runner = new Runner({
      stateChanged: (state) => this.stateChanged(state),
      show: (batch) => {
        this.transcript.show(batch);
        if (batch.progress && this.runner.state === "running") this.prompt.setStatus(progressInWords(batch.progress));
      },
      filesChanged: (work, changes) => this.filesChanged(work, changes),
      note: (text, isFault) => {
        if (isFault) this.showView("answers");
        this.transcript.note(text, isFault);
      },
    });
    this.prompt = new Prompt({
      run: () => this.run(),
      choose: (choice) => this.runner.choose(choice),
      stop: () => this.runner.stop(),
      type: (text) => {
        if (this.runner.state === "input") this.transcript.typed(text ?? "(end of input)\n");
        this.runner.type(text);
      },
      queryChanged: (query) => this.work?.setQuery(query),
    });
    find("div", "view-tabs").append(...this.tabs.values());
    find("button", "restart").onclick = () => this.reset();
  }

  open(work: Work): void {
    this.work = work;
    this.prompt.open(work.program.query, work.program.queries);
    this.exercise.open(work);
    this.reset();
    this.refresh();
    if (exercisesOf(work).length > 0) this.showView("exercise");
  }

  /** Catches up with a change to the files. */
  refresh(): void {
    const hasExercise = this.work !== undefined && exercisesOf(this.work).length > 0;
    this.tabs.get("exercise")?.toggleAttribute("hidden", !hasExercise);
    if (this.view === "exercise" && !hasExercise) this.showView("answers");
    this.exercise.refresh();
  }

  /** Ctrl-Enter in the editor does again what the view shows. */
  repeat(): void {
    if (this.view === "exercise") void this.exercise.check();
    else this.run();
  }

  showView(view: View): void {
    this.view = view;
    for (const [other, tab] of this.tabs) tab.ariaCurrent = String(other === view);
    const pane = view === "answers" ? "transcript" : view === "exercise" ? "exercise" : "picture";
    for (const id of ["transcript", "picture", "exercise"]) find("div", id).hidden = id !== pane;
    find("section", "results").dataset.view = pane;
    find("button", "run").textContent = pane === "picture" ? "Draw" : "Run";
    this.editor.mark(null);
  }

  private choose(view: View): void {
    this.showView(view);
    if (view === "exercise") this.exercise.refresh();
    else if (view !== "answers") this.run();
  }

  private reset(): void {
    this.runner.stop();
    this.runner.forget();
    this.showView("answers");
    this.transcript.clear();
    // The query that was stopped has yet to say so.
    void this.runner.ended.then(() => this.transcript.clear());
  }

  private run(): void {
    const { work, view } = this;
    if (!work) return;
    this.prompt.accept();
    if (!work.touched) this.editor.reanalyse();
    if (view === "answers" || view === "exercise") void this.ask(work, this.prompt.query);
    else void this.draw(work, view, this.prompt.query);
  }

  private async ask(work: Work, query: string): Promise<void> {
    this.showView("answers");
    await this.runner.ask(work, query, {
      begin: () => this.transcript.begin(query),
      end: (outcome) => this.transcript.end(outcome),
    });
  }

  // Each picture has a container of its own, so one that comes late cannot cover the next.
  private async draw(work: Work, kind: PictureKind, query: string): Promise<void> {
    const container = element(
      "div",
      {},
      element("p", { className: "placeholder" }, query === "" ? "Type a query below, and press Draw." : "Drawing…"),
    );
    find("div", "picture").replaceChildren(container);
    const stage: Stage = {
      run: async (goal, text) => {
        const drawn = (await this.runner.draw(work, support, goal, text)) ?? { error: "Stopped." };
        if ("error" in drawn) throw new Error(drawn.error);
        return drawn;
      },
      showSource: (place) => {
        if (container.isConnected && this.view === kind) this.editor.mark(place);
      },
    };
    if (query === "") return;
    await draw(kind, query, container, stage);
    // The picture hides the transcript, and with it the reason why a clause is missing from the picture.
    if (this.runner.loadedWithMessages) {
      const show = button("Show them", () => this.showView("answers"));
      container.before(element("p", { className: "note fault" }, "Loading the program gave messages.", show));
    }
  }

  private stateChanged(state: State): void {
    this.prompt.setState(state);
    this.prompt.setStatus(
      { idle: "", running: "Running…", more: "There may be more", input: "Waiting for input" }[state],
    );
    // A program that asks for input has its question in the transcript, so that is shown until the query ends.
    if (state === "input") this.transcript.reveal();
    else if (state === "idle") find("div", "transcript").hidden = this.view !== "answers";
    if (state !== "running") this.transcript.announce();
  }

  private filesChanged(work: Work, { written, removed, leftOut }: FileChanges): void {
    const own = new Map(work.program.files.filter((file) => !file.written).map((file) => [file.name, file.content]));
    work.absorb(written, removed);
    if (work !== this.work) return;
    const named = written.filter(({ name }, index) => index < FILES_NAMED || own.has(name));
    for (const { name, content } of named) {
      const open = button("Open", () => this.editor.show(work.file(name) ?? this.editor.file), {
        ariaLabel: `Open ${name}`,
      });
      const fetch = button("Download", () => download(name, work.file(name)?.content ?? ""), {
        ariaLabel: `Download ${name}`,
      });
      const caveat =
        content.length > FILE_BYTES ? ` It is over ${sizeInWords(FILE_BYTES)}, so it is not saved with your work.` : "";
      const earlier = own.get(name);
      const what = earlier === undefined ? name : `over your ${name}`;
      const note = element("p", { className: "note" }, `Wrote ${what}.${caveat} `, open, fetch);
      if (earlier !== undefined)
        note.append(button("Put back", () => work.put(name, earlier), { ariaLabel: `Put back ${name}` }));
      this.transcript.add(note);
    }
    if (written.length > named.length)
      this.transcript.note(`Wrote ${counted(written.length - named.length, "more file")}: see Files.`);
    const limit = `${counted(WRITTEN_FILES, "file")} and ${sizeInWords(WRITTEN_BYTES)}`;
    if (leftOut > 0)
      this.transcript.note(
        `The page takes ${limit} from a query. Only the program can read the other ${counted(leftOut, "file")}.`,
        true,
      );
  }
}
