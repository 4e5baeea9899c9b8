// The proofs of a query, one answer at a time, or the explanation of its failure.

import "./proofs.css";
import { button, type Child, html } from "../dom.ts";
import type { Frame } from "../frame.ts";
import { type ProofRecording, recordProofs } from "../recording.ts";
import { type Piece, readExplanation } from "./explanation.ts";
import { Outline } from "./outline.ts";

const MOST_STEPS = 1500;

function drawExplanation(frame: Frame, text: string): HTMLElement[] {
  const linked = (piece: Piece): Child => (typeof piece === "string" ? piece : frame.link(piece.place));
  const quoted = (piece: Piece): Child[] =>
    typeof piece === "string"
      ? piece.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? html("code", {}, part) : part))
      : [linked(piece)];
  return readExplanation(text).map(({ sentence, evidence }) =>
    html(
      "section",
      { class: `pic-reason${evidence.length === 0 ? " advice" : ""}` },
      html("p", {}, ...sentence.flatMap(quoted)),
      evidence.length === 0
        ? null
        : html("ul", {}, ...evidence.map((line) => html("li", {}, html("code", {}, ...line.map(linked))))),
    ),
  );
}

export async function drawProofs(frame: Frame, query: string): Promise<void> {
  async function fetchProof(index: number): Promise<void> {
    const recording = await frame.load(() => recordProofs(frame.stage, query, index + 1, MOST_STEPS));
    if (recording) show(recording, Math.min(index, recording.proofs.length - 1));
  }

  function show(recording: ProofRecording, index: number): void {
    const { proofs, failure, ending } = recording;
    frame.mark("");
    if (proofs.length === 0) {
      const reasons = drawExplanation(frame, failure ?? "");
      const verdict = frame.bar(html("span", { class: "pic-tag bad" }, "✗ no proof"));
      frame.show(
        recording,
        ...(failure === null ? [] : [verdict, html("div", { class: "pic-scroll", tabindex: 0 }, ...reasons)]),
      );
      return;
    }
    const { answer, steps, remarks } = proofs[index];
    const outline = new Outline(frame, steps);
    const isKnown = index + 1 < proofs.length;
    const previous = button("Previous", () => show(recording, index - 1), { name: "previous" });
    const next = button("Next proof", () => (isKnown ? show(recording, index + 1) : void fetchProof(index + 1)), {
      name: "next",
    });
    previous.disabled = index === 0;
    next.disabled = !isKnown && ending !== "more";
    frame.show(
      recording,
      frame.bar(
        html(
          "span",
          { class: "pic-summary" },
          `Proof ${index + 1}${ending === "finished" ? ` of ${proofs.length}` : ""}`,
        ),
        html(
          "span",
          { class: "pic-buttons" },
          button("Fold all", () => outline.openAll(false)),
          button("Unfold all", () => outline.openAll(true)),
        ),
        html("span", { class: "pic-buttons" }, previous, next),
      ),
      html(
        "div",
        { class: "pic-scroll" },
        html(
          "p",
          { class: "pic-answer" },
          html("span", { class: "pic-tag good" }, "✓ answer"),
          html("code", {}, answer.join(", ") || "true"),
        ),
        outline.element,
        ...drawExplanation(frame, remarks),
      ),
    );
  }

  await fetchProof(0);
}
