import { button, element } from "../dom.ts";

/** Opens a modal dialog, which is removed when it closes. */
export function openDialog(title: string, ...content: Node[]): HTMLDialogElement {
  const close = button("×", () => dialog.close(), { className: "quiet", ariaLabel: "Close" });
  const dialog: HTMLDialogElement = element(
    "dialog",
    { ariaLabel: title },
    element("div", { className: "heading" }, element("h2", {}, title), close),
    ...content,
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Resolves to whether the user agreed. */
function askWith(title: string, action: string, ...content: Node[]): Promise<boolean> {
  const agree = element("button", { className: "primary" }, action);
  const cancel = button("Cancel", () => dialog.close());
  const form = element("form", {}, ...content, element("div", { className: "actions" }, cancel, agree));
  const dialog = openDialog(title, form);
  dialog.className = "question";
  (form.querySelector("input") ?? cancel).focus();
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      resolve(true);
      dialog.close();
    };
    dialog.addEventListener("close", () => resolve(false));
  });
}

export function confirm(title: string, consequence: string, action: string): Promise<boolean> {
  return askWith(title, action, element("p", {}, consequence));
}

/** Asks for a file's name. `objection` says what is wrong with one, or gives "". Null if the user cancels. */
export async function askName(
  title: string,
  value: string,
  objection: (name: string) => string,
): Promise<string | null> {
  const field = element("input", { value, required: true, maxLength: 200, spellcheck: false, autocapitalize: "off" });
  field.oninput = () => field.setCustomValidity(objection(field.value.trim()));
  field.setCustomValidity(objection(value));
  field.setSelectionRange(0, value.lastIndexOf("."));
  return (await askWith(title, "OK", element("label", {}, "File name", field))) ? field.value.trim() : null;
}
