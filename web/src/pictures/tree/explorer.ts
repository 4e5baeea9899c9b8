// One recorded tree, with the ways to move about in it: stepping, the pointer, the keys, and folding.

import { type Child, html, setChildren } from "../dom.ts";
import type { Frame } from "../frame.ts";
import { Player } from "../player.ts";
import type { RecordedNode } from "../recording.ts";
import { counted } from "../../words.ts";
import { buildTree, foldDeadEnds, FONT_SIZE, layOut, type Line, type TreeNode, unfoldedNodes } from "./model.ts";
import { type Scene, Viewport } from "./viewport.ts";

export const ZOOM_STEP = 1.3;
const KEYS = "Arrow keys move, Enter folds, and + − 0 zoom.";

function lineMeasurer(): (line: Line) => number {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  if (!context) throw new Error("This browser cannot measure text.");
  context.font = `${FONT_SIZE}px ${getComputedStyle(document.documentElement).getPropertyValue("--mono")}`;
  const column = context.measureText("0").width;
  // The font is of fixed width, but characters that it lacks come from others.
  return ({ text, style }) =>
    (/^[ -~]*$/.test(text) ? text.length * column : context.measureText(text).width) *
    (style === "main" || style === "decision" ? 1 : 12.5 / FONT_SIZE);
}

export class Explorer {
  readonly viewport: Viewport;
  readonly player = new Player((position) => this.stepTo(this.scene.nodes[position]));
  readonly detail = html("div", { class: "pic-detail", "aria-live": "polite" });
  private readonly all: TreeNode[];
  private readonly scene: Scene;

  constructor(
    private readonly frame: Frame,
    recorded: RecordedNode[],
  ) {
    this.all = buildTree(recorded, lineMeasurer());
    this.scene = { nodes: this.all, extent: layOut(this.all[0]), current: null, reached: Infinity };
    this.viewport = new Viewport(this.scene);
    this.player.set(-1, this.all.length);
    this.detail.append(
      html(
        "p",
        { class: "pic-muted" },
        `Step through the search, or pick a node to see its line. Drag to pan. ${KEYS}`,
      ),
    );
    const { element } = this.viewport;
    Object.assign(element, { tabIndex: 0, role: "application", ariaLabel: `Search tree. ${KEYS}` });
    element.addEventListener("click", (event) => this.click(event));
    element.addEventListener("keydown", (event) => this.press(event));
  }

  foldDeadEnds(fold: boolean): void {
    foldDeadEnds(this.all, fold);
    this.refold(this.all[0]);
    this.viewport.open();
  }

  private stepTo(node: TreeNode): void {
    this.scene.reached = node.index;
    this.select(node);
    this.viewport.reveal(node);
  }

  private select(node: TreeNode): void {
    this.scene.current = node;
    this.scene.reached = Math.max(this.scene.reached, node.index);
    this.player.set(this.scene.nodes.indexOf(node), this.scene.nodes.length);
    setChildren(this.detail, ...this.describe(node));
    // A failure has no line of its own: it is that of the goal which failed.
    this.frame.mark(
      node.recorded.place ||
        node.recorded.wayPlace ||
        (node.recorded.kind === "answer" ? "" : (node.parent?.recorded.place ?? "")),
    );
    this.viewport.redraw();
  }

  private describe({ recorded, parent, folded, below }: TreeNode): Child[] {
    const { kind, lines, waiting, place, way, wayPlace, bindings } = recorded;
    const by = [way, bindings.join(", ")].filter((part) => part !== "").join(": ");
    const subject =
      (kind === "failure" || kind === "error") && parent && by === "" ? `${parent.recorded.lines[0]} ` : "";
    return [
      html(
        "p",
        {},
        kind === "answer" ? html("span", { class: "pic-tag good" }, "answer") : null,
        html("code", { class: "pic-main" }, subject + lines.join(", ")),
        waiting.length > 0 ? html("code", { class: "pic-muted" }, `, ${waiting.join(", ")}`) : null,
        this.frame.link(place),
        folded ? html("span", { class: "pic-muted" }, ` (${counted(below, "node")} folded)`) : null,
      ),
      by === ""
        ? null
        : html("p", {}, html("span", { class: "pic-muted" }, "by "), html("code", {}, by), this.frame.link(wayPlace)),
    ];
  }

  private toggle(node: TreeNode): void {
    if (node.children.length === 0) return;
    node.folded = !node.folded;
    this.scene.current = node;
    this.refold(node);
  }

  private refold(anchor: TreeNode): void {
    const from = { x: anchor.x, y: anchor.y };
    this.scene.nodes = unfoldedNodes(this.all);
    this.scene.extent = layOut(this.all[0]);
    this.viewport.laidOut(anchor, from);
    const { current, nodes } = this.scene;
    // In the order of the search, the last node in sight up to a hidden one is the fold that hides it.
    if (current) this.select(nodes.findLast((node) => node.index <= current.index) ?? current);
    else this.player.set(-1, nodes.length);
  }

  private click(event: MouseEvent): void {
    const target = event.target as Element;
    const box = target.closest<SVGElement>(".node");
    if (!box && !this.viewport.isOverview()) return;
    const node = box ? this.all[Number(box.dataset.index)] : this.viewport.nearest(event);
    if (target.closest(".handle")) this.toggle(node);
    else this.pick(node);
  }

  private pick(node: TreeNode): void {
    this.player.pause();
    this.select(node);
    this.viewport.reveal(node);
  }

  private press(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { current, nodes } = this.scene;
    const move = (choose: (node: TreeNode) => TreeNode | null | undefined) => (): void =>
      this.pick(current ? (choose(current) ?? current) : nodes[0]);
    const fold = (): void => this.toggle(current ?? nodes[0]);
    const actions: Partial<Record<string, () => void>> = {
      ArrowUp: move((node) => node.parent),
      ArrowDown: move((node) => (node.folded ? null : node.children.at(0))),
      ArrowLeft: move((node) => nodes.findLast((other) => other.y === node.y && other.index < node.index)),
      ArrowRight: move((node) => nodes.find((other) => other.y === node.y && other.index > node.index)),
      Home: move(() => nodes[0]),
      End: move(() => nodes.at(-1)),
      Enter: fold,
      " ": fold,
      "+": () => this.viewport.zoomBy(ZOOM_STEP),
      "=": () => this.viewport.zoomBy(ZOOM_STEP),
      "-": () => this.viewport.zoomBy(1 / ZOOM_STEP),
      "0": () => this.viewport.fit(),
    };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}
