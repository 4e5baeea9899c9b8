// How a node and a branch look. Each kind of node has a shape of its own, so that none is told by colour alone.

import { svg } from "../dom.ts";
import { counted } from "../../words.ts";
import { captionTop, LINE_HEIGHT, type Line, PADDING, type TreeNode } from "./model.ts";

function rounded(x: number, y: number, width: number, height: number, radius: number): string {
  const corner = (dx: number, dy: number): string => `a${radius} ${radius} 0 0 1 ${dx * radius} ${dy * radius}`;
  const [across, down] = [width - 2 * radius, height - 2 * radius];
  return `M${x + radius} ${y}h${across}${corner(1, 1)}v${down}${corner(-1, 1)}h${-across}${corner(-1, -1)}v${-down}${corner(1, -1)}z`;
}

/** The outline of a node's box, whose top is centred on x and y. */
export function outline({ recorded, width, height }: TreeNode, x: number, y: number): string {
  const left = x - width / 2;
  const point = 10;
  switch (recorded.kind) {
    case "answer":
      return rounded(left, y, width, height, 15);
    case "failure":
    case "error":
      return `M${left} ${y + height / 2}L${left + point} ${y}h${width - 2 * point}l${point} ${height / 2}l${-point} ${height / 2}H${left + point}z`;
    case "cut":
      return `M${left + point} ${y}h${width - point}l${-point} ${height}H${left}z`;
    default:
      return rounded(left, y, width, height, 4);
  }
}

/** The line from a node's parent to its caption. */
export function branch(node: TreeNode): string {
  const { parent } = node;
  if (!parent) return "";
  const [from, to] = [parent.y + parent.height, captionTop(node)];
  if (Math.abs(parent.x - node.x) < 1) return `M${node.x} ${from}V${to}`;
  // It turns just above the highest caption of its level, so that it crosses none, nor a taller box beside its parent.
  const turn = node.levelTop - 16;
  const radius = Math.min(8, Math.abs(node.x - parent.x));
  const side = Math.sign(node.x - parent.x) * radius;
  return `M${parent.x} ${from}V${turn}H${node.x - side}q${side} 0 ${side} ${radius}V${to}`;
}

function text(lines: Line[], top: number): SVGElement[] {
  return lines.map((line, index) =>
    svg("text", { class: line.style, y: top + (index + 0.5) * LINE_HEIGHT }, line.text),
  );
}

function foldHandle(node: TreeNode): SVGElement | null {
  if (node.children.length === 0) return null;
  const label = node.folded ? `+${node.below}${node.answers > 0 ? ` ✓${node.answers}` : ""}` : "−";
  const width = 11 + 7 * label.length;
  return svg(
    "g",
    {
      class: `handle ${node.folded || node.children.length > 1 ? "" : "shy"}`,
      transform: `translate(0 ${node.height + 4})`,
    },
    svg("title", {}, `${node.folded ? "Unfold" : "Fold"} ${counted(node.below, "node")}`),
    svg("rect", { class: "target", x: -width / 2 - 10, y: -8, width: width + 20, height: 28 }),
    svg("rect", { x: -width / 2, y: -8, width, height: 16, rx: 8 }),
    svg("text", {}, label),
  );
}

export function drawNode(node: TreeNode): SVGGElement {
  return svg(
    "g",
    {
      class: `node ${node.recorded.kind}${node.folded ? " folded" : ""}`,
      transform: `translate(${node.x} ${node.y})`,
      "data-index": node.index,
    },
    ...text(node.caption, captionTop(node) - node.y + 2),
    node.folded ? svg("path", { class: "box", d: outline(node, 4, 4) }) : null,
    svg("path", { class: "box", d: outline(node, 0, 0) }),
    ...text(node.box, PADDING),
    foldHandle(node),
  );
}
