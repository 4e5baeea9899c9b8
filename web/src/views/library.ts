// The two lists of programs to open: the examples, and the user's saved work.

import { button, download, element } from "../dom.ts";
import { MENU } from "../examples/menu.ts";
import { messageOf } from "../words.ts";
import { forget, listSaved, type Saved, type Unreadable } from "../work/store.ts";
import { confirm, openDialog } from "./dialog.ts";

function closeOnChoice(dialog: HTMLDialogElement): void {
  dialog.onclick = ({ target }) => {
    if (target instanceof Element && target.closest("a")) dialog.close();
  };
}

export function showExamples(): void {
  const groups = Object.entries(MENU).map(([heading, examples]) => {
    const links = examples.map(({ file, title }) =>
      element("li", {}, element("a", { href: `#example=${file}` }, title, " ", element("small", {}, file))),
    );
    return element("section", {}, element("h3", {}, heading), element("ul", {}, ...links));
  });
  closeOnChoice(openDialog("Examples", element("div", { className: "menu" }, ...groups)));
}

export async function showSavedWork(deleted: (id: string) => void): Promise<void> {
  const rows = element("ul", { className: "rows" });
  const hint = element("p", { className: "hint" });
  const fresh = element("a", { href: "#new", className: "button" }, "New program");
  closeOnChoice(openDialog("My work", hint, rows, element("div", { className: "actions" }, fresh)));

  function deleteButton(id: string, title: string): HTMLElement {
    const remove = async (): Promise<void> => {
      if (
        !(await confirm(
          `Delete ${title}?`,
          "Its files will be gone from this browser. This cannot be undone.",
          "Delete",
        ))
      )
        return;
      await forget(id);
      deleted(id);
      await redraw();
      fresh.focus();
    };
    return button("Delete", remove, { className: "quiet", ariaLabel: `Delete ${title}` });
  }

  function savedRow({ id, saved, program }: Saved): HTMLElement {
    const when = new Date(saved).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const title = program.title || "Untitled";
    return element(
      "li",
      {},
      element("a", { href: `#work=${id}`, className: "name" }, title),
      element("small", {}, when),
      deleteButton(id, title),
    );
  }

  function unreadableRow({ id, problem, record }: Unreadable): HTMLElement {
    const rescue = button("Download", () => download("saved-work.json", JSON.stringify(record, null, 2)), {
      className: "quiet",
    });
    return element(
      "li",
      {},
      element("span", { className: "name" }, `This work ${problem}.`),
      rescue,
      deleteButton(id, "this work"),
    );
  }

  async function redraw(): Promise<void> {
    try {
      const { saved, unreadable } = await listSaved();
      rows.replaceChildren(...saved.map(savedRow), ...unreadable.map(unreadableRow));
      hint.textContent =
        "Whatever you change is saved as you type, in this browser only. To take it elsewhere, use Share or download its files.";
    } catch (error) {
      hint.textContent = `This browser does not let the playground save anything (${messageOf(error)}).`;
    }
  }

  await redraw();
}
