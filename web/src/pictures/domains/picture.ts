// Steps through what the constraints of a query did to the domains.

import "./domains.css";
import { button, html, scrollWithin, setChildren } from "../dom.ts";
import type { Frame } from "../frame.ts";
import { Player } from "../player.ts";
import { type DomainRecording, recordDomains } from "../recording.ts";
import { counted } from "../../words.ts";
import { findGroups, type Group, rowsAt, type View } from "./groups.ts";
import { type History, looksAt, readHistory, type Step } from "./history.ts";
import { effectText, TAGS } from "./narration.ts";
import { boardView, gridView } from "./sheets.ts";
import { type GroupView, slotUpdater } from "./slots.ts";
import { valuesView } from "./values.ts";

/** How many prunings are recorded at first, and after each request for more. */
const LIMITS = [1500, 6000, 24_000];
const VIEWS: Record<View, (group: Group, history: History) => GroupView> = {
  Values: valuesView,
  Grid: gridView,
  Board: boardView,
};

interface Section {
  element: HTMLElement;
  /** Gives the elements that the step concerns. */
  show(moment: ReturnType<typeof looksAt>): Element[];
}

/** `chosen` keeps the user's choice of view from one recording to the next. */
function section(group: Group, history: History, chosen: Map<string, View>, switched: () => void): Section {
  const body = html("div");
  const key = `${group.name} ${group.views.toSorted().join()}`;
  const buttons = group.views.map((view) =>
    button(view, () => {
      chosen.set(key, view);
      update = use(view);
      switched();
    }),
  );
  function use(view: View): ReturnType<typeof slotUpdater> {
    const { element, slots } = VIEWS[view](group, history);
    body.replaceChildren(element);
    for (const choice of buttons) choice.ariaPressed = String(choice.textContent === view);
    return slotUpdater(slots);
  }
  let update = use(chosen.get(key) ?? group.views[0]);
  const choices =
    buttons.length > 1
      ? html("span", { class: "pic-views", role: "group", "aria-label": `How to draw ${group.name}` }, ...buttons)
      : null;
  return {
    element: html(
      "section",
      { class: "pic-group" },
      group.name === "" && !choices ? null : html("header", {}, html("h3", {}, group.name), choices),
      body,
    ),
    show: ({ state, lookOf }) => update(rowsAt(group, state).flat(), lookOf),
  };
}

function summary({ steps }: History, { ending }: DomainRecording): string {
  const count = (test: (step: Step) => boolean, noun: string): string => counted(steps.filter(test).length, noun);
  const search = [count((step) => step.kind === "decided", "decision"), count((step) => step.fails, "failure")].filter(
    (text) => !text.startsWith("0"),
  );
  const counts = [...search, count((step) => step.kind === "answer", "answer")];
  return `${counts.join(", ")}${ending === "finished" ? " in all" : ending === "stopped" ? " so far" : ""}`;
}

export async function drawDomains(frame: Frame, query: string): Promise<void> {
  const chosen = new Map<string, View>();

  async function load(limit: number, answers: number, start: number): Promise<void> {
    const recording = await frame.load(() => recordDomains(frame.stage, query, limit, answers));
    if (!recording) return;
    const history = readHistory(recording.events);
    const { steps, variables } = history;
    if (variables.size === 0) {
      const reason = steps.some((step) => step.kind === "posted")
        ? "No constraint of this query narrows a domain"
        : "This query sets no constraints";
      const sentence = `${reason}, so there is nothing to show. Domains come from library(clpfd), as in X in 1..9, X #> 5.`;
      frame.show(recording, recording.error === null ? html("p", { class: "pic-sentence" }, sentence) : null);
      return;
    }

    let position = Math.min(start, steps.length - 1);
    const sections = findGroups(history).map((group) => section(group, history, chosen, () => showStep(position)));
    const pane = html(
      "div",
      {
        class: "pic-scroll pic-domains",
        tabindex: 0,
        role: "group",
        "aria-label": "Domains. The left and right arrow keys step.",
      },
      ...sections.map(({ element }) => element),
    );
    if (history.hasNameless)
      pane.append(html("p", { class: "pic-muted" }, "There are too many variables to show them all."));
    const counts = summary(history, recording);
    const detail = html("div", { class: "pic-detail", "aria-live": "polite" });
    const trail = html("div", { class: "pic-summary pic-trail" });
    const player = new Player(showStep);

    function showStep(index: number): void {
      position = index;
      const step = steps[index];
      const moment = looksAt(step);
      const concerned = sections.flatMap((part) => part.show(moment)).at(0);
      const tag = step.fails ? { word: `✗ ${TAGS[step.kind].word}`, tone: "bad" } : TAGS[step.kind];
      setChildren(
        detail,
        html(
          "p",
          {},
          html("span", { class: `pic-tag ${tag.tone}` }, tag.word),
          html("code", { class: "pic-main" }, step.text),
          frame.link(step.place),
        ),
        html("p", {}, html("code", { class: "pic-muted" }, effectText(step, variables.keys(), moment.lookOf))),
      );
      const { decisions } = moment.state;
      setChildren(
        trail,
        decisions.length === 0 ? counts : "Decided",
        ...decisions.map((text) => html("code", {}, text)),
      );
      trail.scrollLeft = trail.scrollWidth;
      if (concerned) scrollWithin(pane, concerned);
      frame.mark(step.place);
    }

    pane.addEventListener("keydown", (event) => {
      const stride = ["ArrowLeft", "", "ArrowRight"].indexOf(event.key) - 1;
      if (Math.abs(stride) !== 1 || event.altKey) return;
      event.preventDefault();
      player.jump(position + stride);
    });
    const larger = LIMITS.find((other) => other > limit);
    frame.show(
      recording,
      frame.bar(
        trail,
        recording.ending === "more"
          ? button("Next answer", () => void load(limit, answers + 1, steps.length), { name: "more" })
          : null,
        recording.ending === "stopped" && larger
          ? button("More steps", () => void load(larger, answers, steps.length - 1), { name: "more" })
          : null,
      ),
      pane,
      detail,
      player.element,
    );
    player.set(position, steps.length);
    showStep(position);
  }

  await load(LIMITS[0], 1, 0);
}
