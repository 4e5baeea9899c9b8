// Making, adding, renaming, downloading and deleting files.

import { button, download, element, find } from "../dom.ts";
import type { Editor } from "../editor/editor.ts";
import { FILE_BYTES } from "../limits.ts";
import { messageOf, sizeInWords } from "../words.ts";
import { loadedBy } from "../work/loads.ts";
import { isProlog, sizeOf, type SourceFile, textOrBytes, withNewlines } from "../work/program.ts";
import type { Work } from "../work/work.ts";
import { askName, confirm, openDialog } from "./dialog.ts";
import { announce, notify } from "./notices.ts";

export function freeName(work: Work, stem: string, extension: string): string {
  let name = stem + extension;
  for (let number = 2; work.objectionTo(name) !== ""; number++) name = `${stem}${number}${extension}`;
  return name;
}

export async function newFile(work: Work, editor: Editor): Promise<void> {
  const name = await askName("New file", freeName(work, "program", ".pl"), (name) => work.objectionTo(name));
  if (name === null) return;
  editor.show(work.put(name, ""));
  editor.focus();
}

async function contentOf(file: File): Promise<string | Uint8Array> {
  if (file.size > FILE_BYTES) throw new Error(`It is larger than ${sizeInWords(FILE_BYTES)}.`);
  const content = textOrBytes(new Uint8Array(await file.arrayBuffer()));
  if (typeof content === "string") return withNewlines(content);
  notify(
    `file ${file.name}`,
    `${file.name} is not UTF-8 text. It was added as it is, and cannot be edited here. To edit it, save it as UTF-8 and add it again.`,
  );
  return content;
}

/** Adds files from the user's computer. */
export async function addFiles(work: Work, editor: Editor, files: File[]): Promise<void> {
  const contents = new Map<string, string | Uint8Array>();
  for (const file of files) {
    try {
      if (!work.file(file.name) && work.objectionTo(file.name)) throw new Error(work.objectionTo(file.name));
      const content = await contentOf(file);
      if (
        !work.file(file.name) ||
        (await confirm(`Replace ${file.name}?`, "This program already has a file of that name.", "Replace"))
      )
        contents.set(file.name, content);
    } catch (error) {
      notify(`file ${file.name}`, `${file.name} was not added. ${messageOf(error)}`);
    }
  }
  // A file that another one loads is left to that one, which may first declare its operators.
  const sources = [...work.program.files.map(({ name, content }) => [name, content] as const), ...contents];
  const loaded = sources.flatMap(([name, content]) =>
    typeof content === "string" ? loadedBy(name, content, [...contents.keys()]) : [],
  );
  const added = [...contents].map(([name, content]) =>
    work.put(name, content, isProlog(name) && !loaded.includes(name)),
  );
  if (added.length === 0) return;
  editor.show(added.find((file) => file.load) ?? added[0]);
  announce(`Added ${[...contents.keys()].join(", ")}.`);
}

export function acceptDrops(take: (files: File[]) => void): void {
  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") ?? false;
  const panes = find("main", "panes");
  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    panes.classList.add("dropping");
  });
  document.addEventListener("dragleave", () => panes.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    panes.classList.remove("dropping");
    take([...(event.dataTransfer?.files ?? [])]);
  });
}

export function showFiles(work: Work, editor: Editor, take: (files: File[]) => void): void {
  const rows = element("ul", { className: "rows" });
  const chooser = element("input", { type: "file", multiple: true, hidden: true });
  chooser.onchange = () => {
    dialog.close();
    take([...(chooser.files ?? [])]);
  };
  const add = button("Add from this device…", () => chooser.click());
  const hint = element(
    "p",
    { className: "hint" },
    "The files marked “Load” are consulted before a query, in this order. The program can load or read the others.",
  );
  const dialog = openDialog("Files", hint, rows, element("div", { className: "actions" }, add, chooser));

  async function rename(file: SourceFile): Promise<void> {
    const name = await askName(`Rename ${file.name}`, file.name, (name) =>
      name === file.name ? "" : work.objectionTo(name),
    );
    if (name === null || name === file.name) return;
    work.change(file, { name, written: false, load: isProlog(name) && (file.load || !isProlog(file.name)) });
    editor.renamed(file);
    redraw();
  }

  async function remove(file: SourceFile): Promise<void> {
    if (!file.written && !(await confirm(`Delete ${file.name}?`, "This cannot be undone.", "Delete"))) return;
    work.remove(file);
    redraw();
  }

  function row(file: SourceFile): HTMLElement {
    const action = (label: string, act: () => unknown): HTMLElement =>
      button(label, act, { className: "quiet", ariaLabel: `${label} ${file.name}` });
    const load = element("input", { type: "checkbox", checked: file.load, ariaLabel: `Load ${file.name}` });
    load.onchange = () => work.change(file, { load: load.checked, written: false });
    const open = (): void => {
      dialog.close();
      editor.show(file);
    };
    return element(
      "li",
      {},
      button(file.name, open, { className: "name" }),
      element("small", {}, sizeInWords(sizeOf(file)) + (file.written ? ", written by a query" : "")),
      element("label", {}, load, " Load"),
      action("Download", () => download(file.name, file.content)),
      action("Rename", () => rename(file)),
      action("Delete", () => remove(file)),
    );
  }

  function redraw(): void {
    rows.replaceChildren(...work.program.files.map(row));
    add.focus();
  }

  rows.append(...work.program.files.map(row));
}
