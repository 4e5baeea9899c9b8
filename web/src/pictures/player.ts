// The buttons and the slider that step through a recording.

import { html, icon, iconButton } from "./dom.ts";

const STEPS_PER_SECOND = { Slow: 0.7, Normal: 2, Fast: 12 };

export class Player {
  readonly element: HTMLElement;
  private readonly slider = html("input", { type: "range", min: 1, value: 1, "aria-label": "Step" });
  private readonly counter = html("span", { class: "pic-counter" });
  private readonly toggle = iconButton("play", "Play", () => (this.timer === undefined ? this.play() : this.pause()));
  private readonly speed = html("select", { "aria-label": "Speed" });
  private timer: number | undefined;
  private position = -1;
  private count = 0;

  /** `moved` hears of each step that the user goes to, counting from 0. */
  constructor(private readonly moved: (position: number) => void) {
    for (const [name, rate] of Object.entries(STEPS_PER_SECOND))
      this.speed.add(new Option(name, String(rate), false, name === "Normal"));
    this.slider.addEventListener("input", () => this.jump(this.slider.valueAsNumber - 1));
    this.toggle.classList.add("primary");
    this.element = html(
      "div",
      { class: "pic-player", role: "group", "aria-label": "Steps" },
      iconButton("first", "First step", () => this.jump(0)),
      iconButton("back", "Step back", () => this.jump(this.position - 1)),
      this.toggle,
      iconButton("forward", "Step forward", () => this.jump(this.position + 1)),
      iconButton("last", "Last step", () => this.jump(this.count - 1)),
      this.slider,
      this.counter,
      this.speed,
    );
  }

  /** Shows a position without telling of it. At -1, stepping has not begun. */
  set(position: number, count: number): void {
    [this.position, this.count] = [position, count];
    this.slider.max = String(count);
    this.slider.value = String(position + 1);
    this.counter.textContent = `${position < 0 ? "–" : position + 1} / ${count}`;
    this.counter.style.minWidth = `${2 * String(count).length + 2}ch`;
  }

  jump(position: number): void {
    this.pause();
    this.go(position);
  }

  pause(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.showToggle("play", "Play");
  }

  private go(position: number): void {
    this.set(Math.max(0, Math.min(position, this.count - 1)), this.count);
    this.moved(this.position);
  }

  private play(): void {
    this.showToggle("pause", "Pause");
    this.go(this.position >= this.count - 1 ? 0 : this.position + 1);
    this.waitForNext();
  }

  private waitForNext(): void {
    if (this.position >= this.count - 1) {
      this.pause();
      return;
    }
    this.timer = window.setTimeout(
      () => {
        // A picture that has been closed or hidden must not go on moving the mark in the editor.
        if (this.element.offsetParent === null) {
          this.pause();
          return;
        }
        this.go(this.position + 1);
        this.waitForNext();
      },
      1000 / Number(this.speed.value),
    );
  }

  private showToggle(name: "play" | "pause", label: string): void {
    this.toggle.replaceChildren(icon(name));
    this.toggle.title = this.toggle.ariaLabel = label;
  }
}
