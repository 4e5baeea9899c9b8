// Pictures of what a query does. Each runs the query through support.pl, and draws what that recorded.

import "./pictures.css";
import { drawDomains } from "./domains/picture.ts";
import { Frame } from "./frame.ts";
import { drawProofs } from "./proofs/picture.ts";
import type { Stage } from "./stage.ts";
import { drawTree } from "./tree/picture.ts";

export { drawBoard } from "./boards/draw.ts";
export { type Board, findBoards } from "./boards/find.ts";
export { costChart } from "./cost.ts";
export type { Stage } from "./stage.ts";
export { default as support } from "./support.pl?raw";

const PICTURES = { tree: drawTree, why: drawProofs, domains: drawDomains };
export type PictureKind = keyof typeof PICTURES;

/** Fills `container`, which must have a height of its own, with the picture of a query or with the error. */
export async function draw(kind: PictureKind, query: string, container: HTMLElement, stage: Stage): Promise<void> {
  const frame = new Frame(stage);
  container.replaceChildren(frame.element);
  stage.showSource(null);
  await PICTURES[kind](frame, query);
}
