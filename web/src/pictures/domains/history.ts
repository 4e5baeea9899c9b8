// Turns the events of a run into the steps of the picture, and gives the domains at any step.
//
// The events form a tree, whose branches are the search's. Each change becomes a *link* to the change before it on its
// own branch, so the domains at a step are what its chain of links says, and backtracking needs no undoing.

import type { Cell, DomainEvent, Narrowing } from "../recording.ts";
import { type Domain, EVERYTHING, readDomain } from "./domain.ts";

/** The engine names the first few hundred variables of a constraint. It writes this for the others. */
const NAMELESS = /^_(G?\d+)?$/;

export interface List {
  name: string;
  rows: Cell[][];
}

interface Link {
  previous: Link | null;
  domains?: [name: string, domain: Domain][];
  /** A variable that has been unified with an older one goes by that one's name from then on. */
  aliases?: [name: string, older: string][];
  list?: List;
  decision?: string;
  /** The latest narrowing on this chain. */
  latest: Narrowing | null;
}

export interface Step {
  kind: Narrowing["cause"] | "backtrack" | "answer";
  text: string;
  place: string;
  scope: string[];
  fails: boolean;
  link: Link;
  /** What to compare with, to see what this step removed or gave back. */
  before: Link;
}

export interface History {
  steps: Step[];
  lists: List[];
  /** Every domain that each constrained variable ever has, in the order in which the variables appear. */
  variables: Map<string, Domain[]>;
  hasNameless: boolean;
}

export function readHistory(events: DomainEvent[]): History {
  const history: History = { steps: [], lists: [], variables: new Map(), hasNameless: false };
  const { steps, lists, variables } = history;
  // For each event, the latest link under it.
  const tips: Link[] = [{ previous: null, latest: null }];

  function addStep(step: Step): void {
    const last = steps.at(-1);
    if (last && last.link.latest !== step.before.latest) {
      steps.push({
        kind: "backtrack",
        text: "",
        place: step.place,
        scope: [],
        fails: false,
        link: step.before,
        before: last.link,
      });
    }
    steps.push(step);
  }

  for (const event of events) {
    const [tip, parent] = [tips[event.parent], event.parent > 0 ? events[event.parent - 1] : null];
    let link = tip;
    if (event.kind === "narrowing") {
      const named = event.changes.filter(({ name }) => !NAMELESS.test(name));
      const domains = named.map(({ name, to }): [string, Domain] => [name, readDomain(to)]);
      history.hasNameless ||= named.length < event.changes.length;
      for (const [name, domain] of domains) variables.set(name, [...(variables.get(name) ?? []), domain]);
      link = tips[event.parent] = {
        previous: tip,
        domains,
        latest: event,
        decision: event.cause === "decided" ? event.text : undefined,
      };
      addStep({
        kind: event.cause,
        text: event.text,
        place: event.place,
        scope: event.scope,
        fails: event.fails,
        link,
        before: tip,
      });
    } else if (event.kind === "list") {
      lists.push(event);
      link = tips[event.parent] = { previous: tip, list: event, latest: tip.latest };
    } else {
      // A branch tells of the values at its end, so they count only after its own narrowings.
      if (parent?.kind === "branch") link = withValues(tip, parent.values, variables);
      if (event.kind === "answer")
        addStep({ kind: "answer", text: event.text, place: "", scope: [], fails: false, link, before: link });
    }
    tips.push(link);
  }
  return history;
}

function withValues(previous: Link, values: [string, string][], variables: History["variables"]): Link {
  const domains = values
    .filter(([, value]) => /^-?\d+$/.test(value))
    .map(([name, value]): [string, Domain] => [name, readDomain([[value, value]])]);
  return {
    previous,
    domains,
    aliases: values.filter(([name, value]) => variables.has(value) || (variables.has(name) && /^[A-Z_]/.test(value))),
    latest: previous.latest,
  };
}

/** What is known at one moment of the run. */
export class State {
  readonly decisions: string[] = [];
  readonly lists: List[] = [];
  private readonly domains = new Map<string, Domain>();
  private readonly aliases = new Map<string, string>();

  constructor(last: Link) {
    const chain: Link[] = [];
    for (let link: Link | null = last; link; link = link.previous) chain.push(link);
    for (const { domains = [], aliases = [], list, decision } of chain.reverse()) {
      for (const [name, domain] of domains) this.domains.set(name, domain);
      for (const [name, older] of aliases) this.unify(name, this.oldestName(older));
      if (list) this.lists.push(list);
      if (decision !== undefined) this.decisions.push(decision);
    }
  }

  domainOf(name: string): Domain {
    return this.domains.get(this.oldestName(name)) ?? EVERYTHING;
  }

  oldestName(name: string): string {
    let oldest = name;
    for (let older = this.aliases.get(name); older !== undefined; older = this.aliases.get(older)) oldest = older;
    return oldest;
  }

  private unify(name: string, older: string): void {
    if (name === older) return;
    if (!this.domains.has(older)) this.domains.set(older, this.domainOf(name));
    this.aliases.set(name, older);
  }
}

/** How one variable is to be drawn at a step. */
export interface Look {
  domain: Domain;
  /** The same object as `domain` if the step left it alone. */
  before: Domain;
  /** Whether it is in the step's constraint, and whether that failed. */
  role: "" | "involved" | "failing";
}

export function looksAt(step: Step): { state: State; lookOf: (name: string) => Look } {
  const [state, before] = [new State(step.link), new State(step.before)];
  const scope = new Set(step.scope.map((name) => state.oldestName(name)));
  const lookOf = (name: string): Look => ({
    domain: state.domainOf(name),
    before: before.domainOf(name),
    role: !scope.has(state.oldestName(name)) ? "" : step.fails ? "failing" : "involved",
  });
  return { state, lookOf };
}
