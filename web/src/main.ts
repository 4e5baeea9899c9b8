// Puts the page together, and opens the program that its address names.

import { button, find } from "./dom.ts";
import { Editor } from "./editor/editor.ts";
import { Analyser } from "./engine/analyser.ts";
import { keepOffline } from "./offline.ts";
import { setUpAppearance } from "./views/appearance.ts";
import { confirm } from "./views/dialog.ts";
import { acceptDrops, addFiles, freeName, newFile, showFiles } from "./views/files.ts";
import { showExamples, showSavedWork } from "./views/library.ts";
import { dismiss, notify } from "./views/notices.ts";
import { Results } from "./views/results.ts";
import { exerciseTemplate, pageAddress, showShare } from "./views/share.ts";
import { messageOf } from "./words.ts";
import { emptyProgram, openAddress, type Opened, openedFrom } from "./work/address.ts";
import { writeLink } from "./work/link.ts";
import { isProlog } from "./work/program.ts";
import { Work, type WorkListener } from "./work/work.ts";

const embedded = new URLSearchParams(location.search).has("embed");
const title = find("input", "title");
const savedMark = find("span", "saved");
const editor: Editor = new Editor(new Analyser(), () => results.repeat());
const results = new Results(editor);

const listener: WorkListener = {
  filesChanged() {
    editor.refresh();
    results.refresh();
  },
  saved(saved) {
    if (saved !== work) return;
    showIdentity();
    showAddress();
    results.refresh();
    dismiss("storage");
  },
  forked(forked) {
    notify(
      "tabs",
      `Another tab has changed this program too. So that neither change is lost, this tab's is now “${forked.program.title}” in My work.`,
    );
  },
  notSaved(error) {
    savedMark.textContent = "Not saved";
    const isFull = error instanceof Error && error.name === "QuotaExceededError";
    const cause = isFull ? "the browser's storage is full" : "the browser does not allow storage here";
    notify(
      "storage",
      `Your work is not being saved: ${cause}. To keep it, download it from Files${embedded ? ", or open it in a tab" : ", or make a link with Share"}.`,
    );
  },
};

let work = new Work(emptyProgram(), "", listener);
/** The fragment that opened `work`, or that now names its record. */
let address = location.hash;

function showIdentity(): void {
  if (title.value !== work.program.title) title.value = work.program.title;
  document.title = `${work.program.title} – hornbill`;
  savedMark.textContent = work.record ? "Saved" : "";
}

/** Once the work has a record, the address names that, so that a reload comes back to it. */
function showAddress(): void {
  if (!work.record || address === `#work=${work.record.id}`) return;
  if (location.hash === address) history.replaceState(null, "", `#work=${work.record.id}`);
  address = `#work=${work.record.id}`;
}

function open({ program, origin, record, problem }: Opened): void {
  for (const topic of ["address", "tabs", "storage"]) dismiss(topic);
  if (problem) notify("address", problem);
  work = new Work(program, origin, listener, record);
  address = location.hash;
  editor.open(work);
  results.open(work);
  showIdentity();
  // A link that could not be read stays in the address bar, from where it can be taken to a newer playground.
  if (!problem || address === "") showAddress();
}

async function followAddress(): Promise<void> {
  await work.settled();
  if (
    work.unsaved &&
    !(await confirm("Leave this program?", "Your changes could not be saved, and will be lost.", "Leave"))
  ) {
    history.replaceState(null, "", address || location.pathname + location.search);
    return;
  }
  const fragment = location.hash;
  const opened = await openAddress(fragment);
  if (fragment !== location.hash) return;
  const { copy } = opened;
  if (copy && embedded) {
    // A course page gives its frame the same link each time, so this is how a student's work there survives a reload.
    open(openedFrom(copy));
    notify(
      "address",
      "This is your own version, from last time.",
      button("Start again", () => startAgain(fragment, opened)),
    );
  } else {
    open(opened);
    if (copy)
      notify(
        "address",
        "You have a version of your own of this program.",
        button("Open mine", () => location.assign(`#work=${copy.id}`)),
      );
  }
}

function startAgain(fragment: string, opened: Opened): void {
  history.replaceState(null, "", fragment);
  open(opened);
}

/** Programs that are dropped on an example which the user has not changed are not meant as a part of it. */
function takeFiles(files: File[]): void {
  const program = files.find((file) => isProlog(file.name));
  if (program && work.origin.startsWith("#example=") && !work.record && !work.unsaved && !embedded) {
    open({ program: { ...emptyProgram(), title: program.name }, origin: "" });
  }
  void addFiles(work, editor, files);
}

function share(): Promise<void> {
  return showShare(work, {
    queries(queries) {
      work.describe({ queries });
      results.prompt.offer(queries);
    },
    addExercise() {
      const file = work.put(freeName(work, "exercise", ".qa"), exerciseTemplate(work));
      results.showView("exercise");
      editor.goTo({ file: file.name, line: Infinity });
    },
  });
}

// A frame may have storage of its own, or none, so the tab is given the work in a link.
async function openInTab(): Promise<void> {
  try {
    window.open(pageAddress() + (await writeLink(work.program)), "_blank", "noopener");
  } catch (error) {
    notify("address", messageOf(error));
  }
}

document.body.classList.toggle("is-embedded", embedded);
setUpAppearance();
title.oninput = () => work.describe({ title: title.value });
find("button", "examples-button").onclick = showExamples;
find("button", "work-button").onclick = () =>
  showSavedWork((id) => {
    if (id === work.record?.id) location.assign("#new");
  });
find("button", "share-button").onclick = share;
find("button", "whole-page-button").onclick = openInTab;
find("button", "new-file").onclick = () => newFile(work, editor);
find("button", "files-button").onclick = () => showFiles(work, editor, takeFiles);
acceptDrops(takeFiles);
addEventListener("hashchange", () => void followAddress());
addEventListener("beforeunload", (event) => {
  if (work.unsaved) event.preventDefault();
});

await followAddress();
find("main", "panes").inert = false;
// A browser allows a service worker only on https or localhost, and may refuse one in a frame. The page then needs its server.
keepOffline().catch((error: unknown) => console.info("The playground will not work offline:", messageOf(error)));
