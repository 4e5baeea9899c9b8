import { describe, expect, test } from "vitest";
import { contains, type Domain, domainText, EVERYTHING, readDomain, without } from "../src/pictures/domains/domain.ts";
import { readExplanation } from "../src/pictures/proofs/explanation.ts";
import { proofRows } from "../src/pictures/proofs/outline.ts";
import type { NodeKind, ProofStep, RecordedNode } from "../src/pictures/recording.ts";
import { parsePlace } from "../src/pictures/stage.ts";
import {
  buildTree,
  captionTop,
  foldDeadEnds,
  layOut,
  outerWidth,
  type TreeNode,
  unfoldedNodes,
} from "../src/pictures/tree/model.ts";

describe("a domain", () => {
  const fromBits = (bits: number): Domain =>
    [...bits.toString(2).padStart(6, "0").matchAll(/1+/g)].map(({ index, 0: run }) => [
      BigInt(index),
      BigInt(index + run.length - 1),
    ]);

  test("less another is their difference as sets", () => {
    for (let a = 0; a < 64; a++)
      for (let b = 0; b < 64; b++) expect(without(fromBits(a), fromBits(b))).toEqual(fromBits(a & ~b));
  });

  test("may be infinite, or beyond the range of a float's integers", () => {
    const domain = readDomain([
      ["inf", "-1"],
      ["9007199254740993", "9007199254740993"],
    ]);
    expect(domainText(without(EVERYTHING, domain))).toBe("0..9007199254740992 \\/ 9007199254740994..sup");
    expect([contains(domain, 9007199254740992n), contains(domain, -(10n ** 400n))]).toEqual([false, true]);
  });
});

describe("a search tree", () => {
  const node = (parent: number, kind: NodeKind = "goal", text = "p"): RecordedNode => ({
    parent,
    kind,
    lines: [text],
    way: "clause 1",
    wayPlace: "",
    decided: false,
    bindings: [],
    waiting: [],
    place: "",
  });
  const build = (nodes: RecordedNode[]): TreeNode[] => buildTree(nodes, (line) => 8 * line.text.length);
  const shown = (nodes: TreeNode[]): number[] => unfoldedNodes(nodes).map(({ index }) => index);

  test("is laid out with no two nodes overlapping, and each under its parent", () => {
    let seed = 1;
    const random = (limit: number): number => (seed = (seed * 48271) % 2147483647) % limit;
    const [recorded, path] = [[node(-1)], [0]];
    while (recorded.length < 300) {
      path.length = Math.max(1, path.length - random(3));
      path.push(recorded.push(node(path[path.length - 1], "goal", "word ".repeat(1 + random(30)))) - 1);
    }
    const nodes = build(recorded);
    layOut(nodes[0]);
    const overlap = (a: TreeNode, b: TreeNode): boolean =>
      Math.abs(a.x - b.x) < (outerWidth(a) + outerWidth(b)) / 2 &&
      captionTop(a) < b.y + b.height &&
      captionTop(b) < a.y + a.height;
    expect(nodes.filter((a) => nodes.some((b) => a !== b && overlap(a, b)))).toEqual([]);
    expect(nodes.filter((child) => child.parent && captionTop(child) <= child.parent.y + child.parent.height)).toEqual(
      [],
    );
  });

  test("may be 10,000 levels deep", () => {
    const nodes = build(Array.from({ length: 10_000 }, (_, index) => node(index - 1)));
    expect(layOut(nodes[0]).bottom).toBeGreaterThan(nodes[9999].y);
    expect(nodes[0].below).toBe(9999);
  });

  test("folds its dead ends, but not the way to an answer or to where it stopped", () => {
    const branch = (start: number, end: NodeKind): RecordedNode[] => [node(0), node(start), node(start + 1, end)];
    const nodes = build([node(-1), ...branch(1, "failure"), ...branch(4, "answer"), ...branch(7, "stopped")]);
    foldDeadEnds(nodes, true);
    expect(shown(nodes)).toEqual([0, 1, 4, 5, 6, 7, 8, 9]);
    foldDeadEnds(nodes, false);
    expect(shown(nodes)).toHaveLength(10);
  });

  test("wraps a long goal without losing any of it", () => {
    const text = `p(${"é😀".repeat(30)}, ${"a, ".repeat(8)}z)`;
    const { box } = build([node(-1, "goal", text)])[0];
    expect(box).toHaveLength(2);
    expect(box.map((line) => line.text).join("")).toBe(text);
  });
});

describe("why", () => {
  test("finds the places in an explanation, though a file's name has spaces or brackets", () => {
    const text =
      "p(1:2) fails.\n  my work (1).pl:3: fails at q\n  at lib/a.pl:11: q :- r.\n  called from p(X)  (my work (1).pl:4)\nThe cut at b.pl:2 removed it.\n";
    expect(readExplanation(text)).toEqual([
      {
        sentence: ["p(1:2) fails."],
        evidence: [
          [{ place: "my work (1).pl:3" }, ": fails at q"],
          ["at ", { place: "lib/a.pl:11" }, ": q :- r."],
          ["called from p(X)  (", { place: "my work (1).pl:4" }, ")"],
        ],
      },
      { sentence: ["The cut at ", { place: "b.pl:2" }, " removed it."], evidence: [] },
    ]);
    expect([parsePlace("a:b.pl:12"), parsePlace("")]).toEqual([{ file: "a:b.pl", line: 12 }, null]);
  });

  test("lists a proof's steps from top to bottom, and folds a long one", () => {
    const step = (parent: number, text = ""): ProofStep => ({
      parent,
      text,
      kind: "rule",
      place: "",
      remark: "",
      omitted: 0,
    });
    expect(
      proofRows([step(-1, "a"), step(-1, "d"), step(0, "b"), step(0, "c"), step(1, "e")])
        .map((row) => row.step.text)
        .join(""),
    ).toBe("abcde");
    const rows = proofRows(Array.from({ length: 100 }, (_, index) => step(index - 1)));
    expect(rows.findIndex((row) => !row.open)).toBe(19);
  });
});
