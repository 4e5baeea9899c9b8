// Text size, light or dark, and the width of the editor.

import * as v from "valibot";
import { find } from "../dom.ts";
import { recall, remember } from "../work/preferences.ts";

const root = document.documentElement;
const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(value, most));

function setUpTextSize(): void {
  let scale = recall("scale", v.number(), 1);
  const apply = (step: number): void => {
    scale = clamp(scale + step, 0.75, 2);
    root.style.setProperty("--text-scale", String(scale));
    if (step !== 0) remember("scale", scale);
  };
  find("button", "smaller").onclick = () => apply(-0.125);
  find("button", "larger").onclick = () => apply(0.125);
  apply(0);
}

/** A choice that agrees with the system's is not kept, so that the page goes on following the system. */
function setUpTheme(): void {
  root.dataset.theme = recall("theme", v.string(), "");
  find("button", "theme").onclick = () => {
    const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
    remember("theme", (root.dataset.theme = root.dataset.theme === opposite ? "" : opposite));
  };
}

function setUpDivider(): void {
  const divider = find("div", "divider");
  const panes = find("main", "panes");
  let percent = 48;
  const move = (to: number): void => {
    percent = Math.round(clamp(to, 20, 80));
    panes.style.setProperty("--editor-width", `${percent}%`);
    divider.ariaValueNow = String(percent);
  };
  divider.onpointerdown = (event) => {
    event.preventDefault();
    divider.setPointerCapture(event.pointerId);
  };
  divider.onpointermove = (event) => {
    if (divider.hasPointerCapture(event.pointerId)) move((100 * event.clientX) / panes.clientWidth);
  };
  divider.onkeydown = ({ key }) => {
    if (key === "ArrowLeft" || key === "ArrowRight") move(percent + (key === "ArrowLeft" ? -4 : 4));
  };
  move(percent);
}

export function setUpAppearance(): void {
  setUpTextSize();
  setUpTheme();
  setUpDivider();
}
