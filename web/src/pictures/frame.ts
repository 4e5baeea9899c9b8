// What every picture has around it: a note while the query runs, its error, and what the program wrote.

import { messageOf } from "../words.ts";
import { button, type Child, html, iconButton, setChildren } from "./dom.ts";
import type { Recording } from "./recording.ts";
import { parsePlace, type Stage } from "./stage.ts";

export class Frame {
  readonly element = html("div", { class: "pic" });
  private readonly notice = html("div", { class: "pic-notice", role: "status" });
  private isBusy = false;

  constructor(readonly stage: Stage) {
    this.element.append(this.notice);
  }

  /** Runs the query, unless it is running already. If that goes wrong, the picture so far stays, under the message. */
  async load<T>(record: () => Promise<T>): Promise<T | null> {
    if (this.isBusy) return null;
    this.setBusy(true);
    this.notice.replaceChildren(html("p", {}, "Running the query…"));
    try {
      const recording = await record();
      this.notice.replaceChildren();
      return recording;
    } catch (error) {
      this.notice.replaceChildren(html("pre", { class: "pic-error" }, messageOf(error)));
      return null;
    } finally {
      this.setBusy(false);
    }
  }

  show(recording: Recording, ...parts: Child[]): void {
    const focused = this.element.contains(document.activeElement)
      ? document.activeElement?.getAttribute("name")
      : undefined;
    const { error, output } = recording;
    setChildren(
      this.element,
      this.notice,
      error === null ? null : html("pre", { class: "pic-error" }, `error: ${error}`),
      ...parts,
      output.trim() === ""
        ? null
        : html("details", { class: "pic-output" }, html("summary", {}, "Output"), html("pre", { tabindex: 0 }, output)),
    );
    // The control that asked for this picture has just been replaced, and the keyboard must not lose its place.
    if (focused === undefined) return;
    const controls = [...this.element.querySelectorAll<HTMLElement>("button:enabled, input")];
    (
      controls.find((control) => focused !== null && control.getAttribute("name") === focused) ?? controls.at(0)
    )?.focus();
  }

  /** The row of controls above a picture. Its last button gives the picture the room of the header and the prompt. */
  bar(...controls: Child[]): HTMLElement {
    const enlarge = iconButton("enlarge", "Taller picture", () => {
      enlarge.ariaPressed = String(this.element.classList.toggle("pic-tall"));
    });
    enlarge.ariaPressed = String(this.element.classList.contains("pic-tall"));
    return html("div", { class: "pic-bar" }, html("div", {}, ...controls), enlarge);
  }

  /** Marks a line in the editor, unless another picture has taken this one's place. */
  mark(place: string): void {
    if (this.element.isConnected) this.stage.showSource(parsePlace(place));
  }

  link(place: string): Child {
    return place === ""
      ? null
      : button(shortPlace(place), () => this.mark(place), { class: "pic-place", title: `Show ${place}` });
  }

  private setBusy(isBusy: boolean): void {
    this.isBusy = isBusy;
    this.element.ariaBusy = String(isBusy);
  }
}

/** A place without its folders. */
export function shortPlace(place: string): string {
  return place.slice(place.lastIndexOf("/") + 1);
}
