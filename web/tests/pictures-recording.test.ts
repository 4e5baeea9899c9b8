// support.pl on the real engine, and the model of domains that is built from what it records.

import { readdir, readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { PrologString } from "hornbill";
import { Session } from "hornbill/tooling";
import { beforeAll, describe, expect, test } from "vitest";
import { domainText, readDomain } from "../src/pictures/domains/domain.ts";
import { findGroups } from "../src/pictures/domains/groups.ts";
import { type History, looksAt, readHistory, State } from "../src/pictures/domains/history.ts";
import { effectText } from "../src/pictures/domains/narration.ts";
import { recordDomains, recordProofs, recordTree } from "../src/pictures/recording.ts";
import type { Stage } from "../src/pictures/stage.ts";
import support from "../src/pictures/support.pl?raw";
import { PARTY, QUEENS } from "./pictures-programs.ts";

const PROGRAMS = join(import.meta.dirname, "../../programs");

async function stageWith(...loaded: string[]): Promise<Stage> {
  const files: Record<string, string> = { "party.pl": PARTY, "queens.pl": QUEENS, "own.pl": "sum(_, _, mine).\n" };
  for (const entry of await readdir(PROGRAMS, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile()) files[relative(PROGRAMS, path)] = await readFile(path, "utf8");
  }
  const session = await Session.create({ files, output: () => undefined });
  for (const file of loaded) expect(await session.load(file)).toBe("succeeded");
  await session.consultText(support);
  expect(session.takeWarnings()).toEqual([]);
  return {
    async run(goal, { Query }) {
      const answer = await session.once(goal, { Query: new PrologString(Query) });
      return { json: JSON.parse((answer?.Json as PrologString).text) as unknown, output: "" };
    },
    showSource: () => undefined,
  };
}

describe("without constraints", () => {
  let stage: Stage;
  beforeAll(async () => {
    stage = await stageWith("party.pl", "own.pl");
  });

  test("a tree has the query's names, the clauses, and what a cut removed", async () => {
    const { nodes, ending, constrained } = await recordTree(stage, "invited(Who).", 50, false);
    expect([ending, constrained]).toEqual(["finished", false]);
    expect(nodes.map(({ kind }) => kind).join(" ")).toBe("goal goal goal goal goal goal failure cut cut");
    expect(nodes[3]).toMatchObject({
      parent: 2,
      way: "clause 1",
      wayPlace: "party.pl:1",
      bindings: ["Who = bob"],
      lines: ["!"],
      place: "party.pl:9",
    });
  });

  test("a tree ends at its limit, or at an error", async () => {
    expect(await recordTree(stage, "repeat, fail", 5, false)).toMatchObject({ ending: "stopped", error: null });
    expect(await recordTree(stage, "nobody(X)", 5, false)).toMatchObject({
      ending: "raised",
      error: "unknown procedure nobody/1",
      nodes: [{}, { kind: "error" }],
    });
  });

  test("text that is not one goal is refused", async () => {
    for (const query of ["knows(ann", "true. fail.", "% nothing"])
      await expect(recordTree(stage, query, 5, false)).rejects.toThrow("syntax error");
  });

  test("proofs come answer by answer, and a repeated answer is explained", async () => {
    const { proofs, ending } = await recordProofs(stage, "why free(Who)", 9, 100);
    expect([ending, ...proofs.flatMap(({ answer }) => answer)]).toEqual([
      "finished",
      "Who = cy",
      "Who = cy",
      "Who = di",
    ]);
    expect(proofs[0].steps.map(({ parent, kind, text }) => `${parent} ${kind} ${text}`)).toEqual([
      "-1 rule free(cy)",
      "0 rule knows(ann, cy)",
      "0 library \\+ busy(cy)",
      "1 fact friend(ann, cy)",
    ]);
    expect(proofs[1].remarks).toContain("Proof 1 gave the same answer");
  });

  test("an error after a proof is not taken for the end of the proofs", async () => {
    const recording = await recordProofs(stage, "member(X, [1, a]), X > 0", 5, 100);
    expect(recording).toMatchObject({ ending: "raised", proofs: [{ answer: ["X = 1"] }] });
  });

  test("a proof that is too large says what it leaves out", async () => {
    const { proofs } = await recordProofs(stage, "free(cy)", 1, 3);
    expect(proofs[0].steps.map(({ omitted }) => omitted)).toEqual([0, 1, 0]);
  });

  test("clpfd's operators import it, but for what the program defines", async () => {
    const { nodes } = await recordTree(stage, "X #= 1 + 2, sum(_, _, Whose)", 9, false);
    expect(nodes.at(-1)?.lines).toEqual(["X = 3", "Whose = mine"]);
  });
});

describe("domains", () => {
  let stage: Stage;
  beforeAll(async () => {
    stage = await stageWith("queens.pl", "sendmore.pl", "crypt1.pl", "sudoku1.pl");
  });

  /** Also checks that the model has each variable at the domain from which the engine says that it was narrowed. */
  async function historyOf(query: string, answers = 1): Promise<History> {
    const history = readHistory((await recordDomains(stage, query, 1500, answers)).events);
    for (const { kind, link, before } of history.steps) {
      const [changes, state] = [
        kind === "backtrack" || kind === "answer" ? [] : (link.latest?.changes ?? []),
        new State(before),
      ];
      expect(changes.map(({ name }) => domainText(state.domainOf(name)))).toEqual(
        changes.map(({ from }) => domainText(readDomain(from))),
      );
    }
    return history;
  }

  test("follow unification and backtracking", async () => {
    const { steps, variables } = await historyOf("X in 1..5, Y #> 2, X = Y, Y #\\= 4, label([X])", 2);
    expect(steps.map((step) => `${step.kind}: ${effectText(step, variables.keys(), looksAt(step).lookOf)}`)).toEqual([
      "posted: X in 1..5",
      "posted: Y in 3..sup",
      "posted: X loses 1..2;  Y in 3..5",
      "posted: X, Y lose 4",
      "decided: X, Y = 3",
      "answer: ",
      "backtrack: values come back to X, Y",
      "decided: X, Y = 5",
      "answer: ",
    ]);
  });

  test("are whole, however many holes they have", async () => {
    const { variables } = await historyOf(
      "X in 0..99, findall(N, (between(0, 49, H), N is 2 * H), Ns), maplist(#\\=(X), Ns)",
    );
    expect(variables.get("X")?.at(-1)).toHaveLength(50);
  });

  test.each([
    ["sendmore(Letters)", "Values", 1, null, "S"],
    ["puzzle1([S,E,N,D]+[M,O,R,E]=[M,O,N,E,Y])", "Values", 1, null, "S"],
    ["queens(6, Qs)", "Board", 1, null, "Qs[1]"],
    ["length(L, 5), L ins 1..5, all_different(L), label(L)", "Values", 1, null, "L[1]"],
    ["sudoku1(3)", "Grid", 9, 3, "Rows[1][1]"],
    ["length(L, 16), L ins 1..4", "Grid", 4, null, "L[1]"],
  ])("of %s are arranged as %s", async (query, view, rows, box, variable) => {
    const [group] = findGroups(await historyOf(query));
    expect([group.views[0], group.rows.length, group.box, group.rows[0][0]]).toEqual([view, rows, box, { variable }]);
  });
});
