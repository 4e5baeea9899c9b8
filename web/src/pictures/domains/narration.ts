// Says in words what a step did.

import { firstFew } from "../words.ts";
import { type Domain, domainText, EVERYTHING, isBounded, onlyValue, without } from "./domain.ts";
import type { Look, Step } from "./history.ts";

export const TAGS: Record<Step["kind"], { word: string; tone: string }> = {
  posted: { word: "post", tone: "" },
  woken: { word: "propagate", tone: "" },
  bound: { word: "bind", tone: "" },
  decided: { word: "try", tone: "accent" },
  backtrack: { word: "backtrack", tone: "warn" },
  answer: { word: "✓ answer", tone: "good" },
};

const LOSE = "lose";

function change(domain: Domain, before: Domain): string {
  const [only, removed] = [onlyValue(domain), without(before, domain)];
  if (only !== null) return `= ${String(only)}`;
  return before !== EVERYTHING && removed.length > 0 && isBounded(removed) && isBounded(domain)
    ? `${LOSE} ${domainText(removed, ", ")}`
    : `in ${domainText(domain)}`;
}

/** Variables that changed alike are named together, as in "X, Y lose 3". */
export function effectText(step: Step, names: Iterable<string>, lookOf: (name: string) => Look): string {
  if (step.kind === "answer") return "";
  if (step.fails) return "fails: no values are left that satisfy it";
  const alike = new Map<string, string[]>();
  for (const name of names) {
    const { domain, before } = lookOf(name);
    if (domain === before || without(before, domain).length + without(domain, before).length === 0) continue;
    const text = step.kind === "backtrack" ? "" : change(domain, before);
    alike.set(text, [...(alike.get(text) ?? []), name]);
  }
  const parts = [...alike].map(([text, group]) =>
    `${firstFew(group, 4).join(", ")} ${group.length === 1 ? text.replace(LOSE, "loses") : text}`.trim(),
  );
  if (step.kind === "backtrack") return parts.length === 0 ? "" : `values come back to ${parts[0]}`;
  return parts.length === 0 ? "removes nothing" : firstFew(parts, 5).join(";  ");
}
