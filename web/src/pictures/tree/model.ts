// The search tree as data: what each node says, which nodes are folded away, and where the others stand.
// Nothing here recurses, as an endless branch makes a tree thousands of levels deep.

import { hierarchy, tree } from "d3-hierarchy";
import type { NodeKind, RecordedNode } from "../recording.ts";
import { clipped, firstFew } from "../words.ts";

export const FONT_SIZE = 14;
export const LINE_HEIGHT = 18;
export const PADDING = 6;
const SIDE_PADDING = 12;
const GAP = 18;
/** From the foot of a box to the captions under it: room for a fork, or only for a straight line. */
const FALL = { fork: 38, straight: 20 };
const COLUMNS = 50;
const LARGE = 30;
const MARKS: Partial<Record<NodeKind, string>> = { answer: "✓ ", failure: "✗ ", error: "! ", cut: "✂ ", stopped: "… " };

export interface Line {
  text: string;
  style: "main" | "waiting" | "way" | "decision" | "binding";
}

export interface TreeNode {
  readonly index: number;
  readonly recorded: RecordedNode;
  readonly parent: TreeNode | null;
  readonly children: TreeNode[];
  /** The words on the branch that leads here, and those in the box. */
  readonly caption: Line[];
  readonly box: Line[];
  readonly captionWidth: number;
  readonly width: number;
  readonly height: number;
  /** How many nodes are under this one, and how many answers are here or under it. */
  below: number;
  answers: number;
  /** Whether the search was stopped or raised an error here or under it, so that it is no mere failure. */
  unfinished: boolean;
  folded: boolean;
  /** The middle and the top of the box, once laid out. */
  x: number;
  y: number;
  /** The top of the highest caption on its level. */
  levelTop: number;
}

export interface Extent {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

function wrapped(text: string): string[] {
  const lines = text.match(new RegExp(`\\S.{0,${COLUMNS - 1}}(?=\\s|$)|\\S.{0,${COLUMNS - 1}}`, "gsu")) ?? [""];
  return lines.length > 3 ? [...lines.slice(0, 2), clipped(`${lines[2]} ${lines[3]}`, COLUMNS)] : lines;
}

function styled(style: Line["style"], texts: string[]): Line[] {
  return texts.map((text) => ({ text: clipped(text, COLUMNS), style }));
}

/** A decision narrows many domains. In a large tree there is no room to list them. */
function captionOf({ way, decided, bindings }: RecordedNode, isLarge: boolean): Line[] {
  return [
    ...styled(decided ? "decision" : "way", way === "" ? [] : [way]),
    ...styled("binding", decided && isLarge ? [] : firstFew(bindings, decided ? 2 : 3)),
  ];
}

function boxOf({ kind, lines, waiting, decided }: RecordedNode, next: RecordedNode | undefined): Line[] {
  // Between two decisions the goal is the same call of labeling again, so the box only names the variable that it picks.
  if (kind === "goal" && decided && next?.decided) return styled("main", [`${next.way.split(" ")[0]}?`]);
  const main = kind === "answer" && lines.length > 3 ? [lines.join(", ")] : lines;
  const marked = main.map((line, index) => (index === 0 ? (MARKS[kind] ?? "") + line : line));
  return [
    ...styled("main", marked.flatMap(wrapped)),
    ...styled("waiting", waiting.length > 0 ? [waiting.join(", ")] : []),
  ];
}

/** The nodes in the order of the search, so the root is the first. `measure` gives the width of a line. */
export function buildTree(recorded: RecordedNode[], measure: (line: Line) => number): TreeNode[] {
  const nodes: TreeNode[] = [];
  const widest = (lines: Line[]): number => Math.max(0, ...lines.map(measure));
  for (const [index, item] of recorded.entries()) {
    const [parent, caption, box] = [
      item.parent < 0 ? null : nodes[item.parent],
      captionOf(item, recorded.length > LARGE),
      boxOf(item, recorded.at(index + 1)),
    ];
    const node: TreeNode = {
      index,
      recorded: item,
      parent,
      children: [],
      caption,
      box,
      below: 0,
      folded: false,
      x: 0,
      y: 0,
      levelTop: 0,
      captionWidth: widest(caption),
      width: widest(box) + 2 * SIDE_PADDING + (item.kind === "goal" ? 0 : 8),
      height: box.length * LINE_HEIGHT + 2 * PADDING,
      answers: item.kind === "answer" ? 1 : 0,
      unfinished: item.kind === "stopped" || item.kind === "error",
    };
    parent?.children.push(node);
    nodes.push(node);
  }
  for (const { parent, below, answers, unfinished } of nodes.toReversed()) {
    if (!parent) continue;
    parent.below += below + 1;
    parent.answers += answers;
    parent.unfinished ||= unfinished;
  }
  return nodes;
}

export function unfoldedNodes(nodes: TreeNode[]): TreeNode[] {
  const shown: TreeNode[] = [];
  for (let index = 0; index < nodes.length; index += nodes[index].folded ? nodes[index].below + 1 : 1)
    shown.push(nodes[index]);
  return shown;
}

/** Folds each branch that led to no answer, or unfolds everything. */
export function foldDeadEnds(nodes: TreeNode[], fold: boolean): void {
  const isDead = (node: TreeNode): boolean => node.answers === 0 && !node.unfinished;
  // With no answer at all, the trunk stays, down to the first fork.
  let trunk = nodes[0];
  while (trunk.children.length === 1) trunk = trunk.children[0];
  for (const node of nodes) {
    const { parent } = node;
    node.folded =
      fold &&
      parent !== null &&
      node.index > trunk.index &&
      node.below > 1 &&
      isDead(node) &&
      (parent === trunk || !isDead(parent));
  }
}

export function captionTop(node: TreeNode): number {
  return node.y - (node.caption.length > 0 ? node.caption.length * LINE_HEIGHT + PADDING : 0);
}

export function outerWidth(node: TreeNode): number {
  return Math.max(node.width, node.captionWidth);
}

/** Places the nodes that are not folded away. The boxes of one level are aligned, under their captions. */
export function layOut(root: TreeNode): Extent {
  const placed = tree<TreeNode>()
    .nodeSize([1, 1])
    .separation((a, b) => (outerWidth(a.data) + outerWidth(b.data)) / 2 + GAP)(
    hierarchy(root, (node) => (node.folded ? null : node.children)),
  );
  const levels: TreeNode[][] = [];
  const extent = { left: 0, right: 0, top: 0, bottom: 0 };
  placed.eachBefore(({ data, depth, x }) => {
    data.x = x;
    (levels[depth] ??= []).push(data);
    extent.left = Math.min(extent.left, x - outerWidth(data) / 2);
    extent.right = Math.max(extent.right, x + outerWidth(data) / 2);
  });
  for (const level of levels) {
    const most = (size: (node: TreeNode) => number): number =>
      level.reduce((largest, node) => Math.max(largest, size(node)), 0);
    const y = extent.bottom + most((node) => node.y - captionTop(node));
    for (const node of level) [node.y, node.levelTop] = [y, extent.bottom];
    extent.bottom =
      y +
      most((node) => node.height) +
      most((node) => (node.children.length > 1 || node.folded ? FALL.fork : FALL.straight));
  }
  return extent;
}
