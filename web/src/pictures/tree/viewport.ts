// The pane through which the tree is seen, panned and zoomed. Only what is in sight is drawn, and when that is
// too much to read, as bare outlines in a few paths: so a tree of any size costs about the same.

import { pointer, select } from "d3-selection";
import { zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import { html, oncePerFrame, svg } from "../dom.ts";
import { captionTop, type Extent, outerWidth, type TreeNode } from "./model.ts";
import { branch, drawNode, outline } from "./shapes.ts";

const MOST_IN_DETAIL = 250;
/** Scales under which text is hard to read, and under which it is left out. */
const SMALLEST_READABLE = 0.5;
const SMALLEST_WITH_TEXT = 0.2;
const MARGIN = 20;

export interface Scene {
  nodes: TreeNode[];
  extent: Extent;
  current: TreeNode | null;
  /** The index of the last node that the search has reached. Later ones are faint. */
  reached: number;
}

export class Viewport {
  private readonly paths = svg("g");
  private readonly boxes = svg("g");
  private readonly layer = svg("g", {}, this.paths, this.boxes);
  readonly element: HTMLElement = html("div", { class: "pic-tree" }, svg("svg", { "aria-hidden": "true" }, this.layer));
  private readonly selection = select(this.element);
  private readonly zoom = zoom<HTMLElement, unknown>();
  private readonly drawn = new Map<TreeNode, SVGGElement>();
  readonly redraw = oncePerFrame(() => this.draw());

  constructor(private readonly scene: Scene) {
    this.zoom
      .scaleExtent([0.0005, 4])
      .clickDistance(4)
      .filter((event: MouseEvent) => (event.type === "wheel" ? event.ctrlKey || event.metaKey : !event.button))
      .wheelDelta((event: WheelEvent) => -Math.max(-30, Math.min(30, event.deltaY)) / 100)
      .on("zoom", this.redraw);
    this.selection.call(this.zoom).on("dblclick.zoom", null);
    this.element.addEventListener("wheel", (event) => this.scroll(event), { passive: false });
    // The pane may be hidden at first, and then has no size to fit the tree to.
    let hasOpened = false;
    new ResizeObserver(() => {
      if (!hasOpened && this.element.clientHeight > 0) {
        hasOpened = true;
        this.open();
      }
      this.redraw();
    }).observe(this.element);
  }

  /** Call this when the nodes have moved. `anchor`, which was at `from`, stays where it is on the screen. */
  laidOut(anchor: TreeNode, from: { x: number; y: number }): void {
    this.drawn.clear();
    this.boxes.replaceChildren();
    this.zoom.translateBy(this.selection, from.x - anchor.x, from.y - anchor.y);
  }

  zoomBy(factor: number): void {
    this.zoom.scaleBy(this.selection, factor);
  }

  fit(): void {
    const { left, right } = this.scene.extent;
    this.showTop((left + right) / 2, this.fittingScale());
  }

  isOverview(): boolean {
    return zoomTransform(this.element).k < SMALLEST_READABLE;
  }

  nearest(event: MouseEvent): TreeNode {
    const [x, y] = zoomTransform(this.element).invert(pointer(event, this.element));
    const distance = (node: TreeNode): number => Math.hypot(node.x - x, node.y + node.height / 2 - y);
    return this.scene.nodes.reduce((best, node) => (distance(node) < distance(best) ? node : best));
  }

  /** Pans no further than is needed to show a node, and zooms in if it could not be read. */
  reveal(node: TreeNode): void {
    if (this.isOverview()) {
      this.zoom.scaleTo(this.selection, 0.85 * naturalScale());
      this.zoom.translateTo(this.selection, node.x, node.y, [
        this.element.clientWidth / 2,
        Math.min(this.element.clientHeight / 2, node.y + MARGIN),
      ]);
    }
    const view = this.inSight();
    const shift = (low: number, high: number, from: number, to: number): number => {
      if (low >= from && high <= to) return 0;
      const slack = Math.min(70, (to - from - (high - low)) / 2);
      return Math.max(0, from + slack - low) + Math.min(0, to - slack - high);
    };
    const half = outerWidth(node) / 2;
    this.zoom.translateBy(
      this.selection,
      shift(node.x - half, node.x + half, view.left, view.right),
      shift(captionTop(node), node.y + node.height, view.top, view.bottom),
    );
  }

  /** Shows the whole tree if it can be read so. Otherwise its top, unless that would be only lines that leave the pane. */
  open(): void {
    const { left, right } = this.scene.extent;
    const [least, width] = [0.62 * naturalScale(), this.element.clientWidth - 2 * MARGIN];
    const acrossScale = Math.min(0.8 * naturalScale(), width / (right - left));
    const topScale = Math.min(0.85 * naturalScale(), width / this.scene.nodes[0].width);
    const top = this.scene.nodes.filter((node) => node.y * topScale < this.element.clientHeight);
    const isTopInSight = top.filter((node) => Math.abs(node.x) * topScale < width / 2).length > top.length / 2;
    if (this.fittingScale() >= least) this.fit();
    else if (acrossScale >= least) this.showTop((left + right) / 2, acrossScale);
    else if (isTopInSight) this.showTop(0, topScale);
    else this.fit();
  }

  private fittingScale(): number {
    const { left, right, bottom } = this.scene.extent;
    return Math.min(
      1.25 * naturalScale(),
      (this.element.clientWidth - 2 * MARGIN) / (right - left),
      (this.element.clientHeight - MARGIN) / bottom,
    );
  }

  private showTop(x: number, scale: number): void {
    this.zoom.transform(
      this.selection,
      zoomIdentity.translate(this.element.clientWidth / 2 - x * scale, MARGIN * 0.75).scale(scale),
    );
  }

  private scroll(event: WheelEvent): void {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) return;
    const unit = (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20) / zoomTransform(this.element).k;
    this.zoom.translateBy(this.selection, -event.deltaX * unit, -event.deltaY * unit);
  }

  private inSight(): Extent {
    const transform = zoomTransform(this.element);
    const [[left, top], [right, bottom]] = [
      transform.invert([0, 0]),
      transform.invert([this.element.clientWidth, this.element.clientHeight]),
    ];
    return { left, right, top, bottom };
  }

  private draw(): void {
    const { nodes, current, reached } = this.scene;
    const [transform, view] = [zoomTransform(this.element), this.inSight()];
    this.layer.setAttribute("transform", transform.toString());
    const near = nodes.filter((node) => {
      const parent = node.parent ?? node;
      const half = outerWidth(node) / 2;
      return (
        node.y + node.height + MARGIN > view.top &&
        parent.y < view.bottom &&
        Math.max(node.x + half, parent.x) > view.left &&
        Math.min(node.x - half, parent.x) < view.right
      );
    });
    const visible = near.filter(
      (node) => node.x + outerWidth(node) / 2 > view.left && node.x - outerWidth(node) / 2 < view.right,
    );
    const inDetail = visible.length <= MOST_IN_DETAIL && transform.k >= SMALLEST_WITH_TEXT;

    const paths = new Map<string, string>();
    const add = (look: string, node: TreeNode, path: string): void => {
      const key = node.index > reached ? `${look} later` : look;
      paths.set(key, (paths.get(key) ?? "") + path);
    };
    for (const node of near)
      add(["cut", "untried"].includes(node.recorded.kind) ? "branch unused" : "branch", node, branch(node));
    for (let node = current; node; node = node.parent) add("branch trail", node, branch(node));
    if (!inDetail)
      for (const node of visible) add(`outline ${node.recorded.kind}`, node, outline(node, node.x, node.y));
    this.paths.replaceChildren(...[...paths].map(([look, d]) => svg("path", { class: look, d })));
    this.drawBoxes(new Set(inDetail ? visible : []));
  }

  private drawBoxes(wanted: Set<TreeNode>): void {
    for (const [node, element] of this.drawn) {
      if (wanted.has(node)) continue;
      element.remove();
      this.drawn.delete(node);
    }
    for (const node of wanted) {
      const element = this.drawn.get(node) ?? this.boxes.appendChild(drawNode(node));
      this.drawn.set(node, element);
      element.classList.toggle("current", node === this.scene.current);
      element.classList.toggle("later", node.index > this.scene.reached);
    }
  }
}

/** Follows the size of the page's text, which a lecturer turns up. */
function naturalScale(): number {
  return parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;
}
