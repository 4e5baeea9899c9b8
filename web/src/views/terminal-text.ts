// Turns what a program writes into nodes: its colours become spans, places in its files become buttons, and all else stays text.

import Anser from "anser";
import { button, element } from "../dom.ts";
import type { Place } from "../editor/editor.ts";

const ESCAPE = "\u001b";
const COLOUR_CHANGE = new RegExp(`${ESCAPE}\\[[\\d;]*m`, "g");
const RESET = new RegExp(`^${ESCAPE}\\[0?m`);

export interface Places {
  names(): string[];
  goTo(place: Place): void;
}

/** One for each stream, as a colour lasts from one write to the next. */
export class TerminalText {
  private inForce: string[] = [];

  constructor(private readonly places: Places) {}

  render(text: string): (Node | string)[] {
    const runs = Anser.ansiToJson(this.inForce.join("") + text, { use_classes: true, remove_empty: true });
    for (const [change] of text.matchAll(COLOUR_CHANGE))
      this.inForce = RESET.test(change) ? [] : [...this.inForce.slice(-8), change];
    const names = this.places
      .names()
      .map((name) => name.replace(/[^\w/]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`));
    const place = new RegExp(`(?<![\\w/])(?:/home/)?(${names.join("|") || "(?!)"}):(\\d+)(?::(\\d+))?`, "g");
    return runs.flatMap(({ content, fg, bg, decorations }) => {
      const nodes = this.withPlaces(content, place);
      const classes = [
        fg && fg.replace("bright-", ""),
        bg && "ansi-background",
        ...decorations.map((name) => `ansi-${name}`),
      ].filter(Boolean);
      return classes.length > 0 ? element("span", { className: classes.join(" ") }, ...nodes) : nodes;
    });
  }

  private withPlaces(text: string, pattern: RegExp): (Node | string)[] {
    const nodes: (Node | string)[] = [];
    let from = 0;
    for (const match of text.matchAll(pattern)) {
      const place = { file: match[1], line: Number(match[2]), column: Number(match.at(3) ?? 1) };
      nodes.push(
        text.slice(from, match.index),
        button(match[0], () => this.places.goTo(place), { className: "place" }),
      );
      from = match.index + match[0].length;
    }
    return [...nodes, text.slice(from)];
  }
}
