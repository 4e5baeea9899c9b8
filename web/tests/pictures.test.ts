// The pictures in the page, used as a student would use them.

import type { BrowserContext, Locator } from "playwright-core";
import { expect, test } from "vitest";
import { PARTY, QUEENS } from "./pictures-programs.ts";
import { newUser } from "./support/harness.ts";
import { Playground } from "./support/playground.ts";

class Pictures {
  readonly pane: Locator;

  constructor(readonly playground: Playground) {
    this.pane = playground.page.locator("#picture");
  }

  static async of(program: string, user?: BrowserContext): Promise<Pictures> {
    return new Pictures(await Playground.withProgram(program, user));
  }

  async draw(view: "Search tree" | "Why" | "Domains", query: string): Promise<void> {
    await this.playground.query.fill(query);
    await this.playground.press(view);
    await this.pane.locator(".pic[aria-busy=false]").waitFor();
  }

  async count(selector: string, count: number): Promise<void> {
    await expect.poll(() => this.pane.locator(selector).count()).toBe(count);
  }

  async says(selector: string, text: string): Promise<void> {
    await expect.poll(() => this.pane.locator(selector).textContent()).toContain(text);
  }

  async marks(text: string): Promise<void> {
    await expect.poll(() => this.playground.page.locator(".marked-line").textContent()).toContain(text);
  }

  /** Steps forward until the step is described with this text. */
  async stepTo(text: string): Promise<void> {
    const found = await this.pane.evaluate((pane, text) => {
      const isThere = (): boolean | undefined => pane.querySelector(".pic-detail")?.textContent.includes(text);
      for (let left = 500; left > 0 && !isThere(); left--)
        pane.querySelector<HTMLElement>("[aria-label='Step forward']")?.click();
      return isThere();
    }, text);
    expect(found).toBe(true);
  }
}

test("a search tree is stepped through beside its source, folded and zoomed", async () => {
  const pictures = await Pictures.of(PARTY);
  const { playground, pane } = pictures;
  await pictures.draw("Search tree", "invited(Who).");
  await playground.press("Fit");
  await pictures.count(".node.cut", 2);
  await pictures.count(".node.failure", 1);
  await pictures.stepTo("Who = bob");
  await pictures.marks("invited(G) :-");
  await pictures.count(".node.later", 5);
  await playground.press("Step back");
  await pictures.marks("knows(X, Y) :-");

  const tree = pane.getByRole("application");
  await tree.press("Enter");
  await pictures.count(".node", 4);
  await pane.locator(".folded .handle").click();
  await pictures.count(".node", 9);
  await tree.press("ArrowRight");
  await pictures.says(".pic-detail", "removed by the cut");

  const width = async (): Promise<number> => (await pane.locator(".node.current").boundingBox())?.width ?? NaN;
  const before = await width();
  await tree.press("-");
  await expect.poll(width).toBeLessThan(before);

  await playground.press("Taller picture");
  expect(await playground.query.isVisible()).toBe(false);
  await pane.getByLabel("Speed").selectOption("Fast");
  await playground.press("Play");
  await pictures.says(".pic-counter", "9 / 9");
  await playground.button("Play").waitFor();
});

test("a large tree grows on request, and only what is in sight is drawn", async () => {
  const pictures = await Pictures.of(PARTY);
  await pictures.draw("Search tree", "length(L, 10), bits(L), fail.");
  for (const goals of ["1,000", "4,000"]) {
    await pictures.playground.press("More nodes");
    await pictures.says(".pic-summary", `${goals} goals so far`);
  }
  await pictures.playground.press("Fit");
  await pictures.count(".outline.failure", 1);
  await pictures.count(".node", 0);
  await pictures.playground.press("Last step");
  await pictures.says(".node.current", "not tried");
  expect(await pictures.pane.locator(".node").count()).toBeLessThan(100);
});

test("proofs fold, lead to their lines and go on to further answers, and a failure is explained", async () => {
  const pictures = await Pictures.of(PARTY);
  const { playground, pane } = pictures;
  await pictures.draw("Why", "free(Who).");
  await pane.getByRole("treeitem", { name: /friend\(ann, cy\)/ }).click();
  await pictures.marks("friend(ann, cy).");
  for (const key of ["ArrowLeft", "ArrowLeft"]) await playground.page.keyboard.press(key);
  await pictures.marks("knows(X, Y) :-");
  expect(await pane.getByRole("treeitem").count()).toBe(3);

  await playground.press("Next proof");
  await pictures.says(".pic-scroll", "Proof 1 gave the same answer");
  await playground.page.keyboard.press("Enter");
  await pictures.says(".pic-answer", "Who = di");
  await playground.page.keyboard.press("Enter");
  await pictures.says(".pic-summary", "Proof 3 of 3");

  await pictures.draw("Why", "guest(Who).");
  await pictures.says(".advice", "ran while Who was unbound");
  await playground.button("main.pl:8").first().click();
  await pictures.marks("guest(G) :-");
});

test("domains shrink on a board, on a grid and as bars, and come back", async () => {
  const pictures = await Pictures.of(QUEENS);
  const { playground } = pictures;
  await pictures.draw("Domains", "queens(4, Qs).");
  await pictures.count(".spot", 16);
  await pictures.stepTo("Qs[1] = 1");
  await pictures.count(".queen", 1);
  await pictures.count(".cross", 3);
  await pictures.stepTo("propagate");
  await pictures.marks("apart([Q|Qs], Q0, D)");
  await pictures.stepTo("backtrack");
  expect(await pictures.pane.locator(".spot.restored").count()).toBeGreaterThan(0);
  await playground.press("Last step");
  await playground.press("Next answer");
  await pictures.says(".pic-detail", "backtrack");
  await playground.press("Last step");
  await playground.press("Values");
  expect(await pictures.pane.locator("span.only").allTextContents()).toEqual(["3", "1", "4", "2"]);

  await pictures.draw("Domains", "small(Rows).");
  await pictures.stepTo("B, C, D lose 1");
  expect(await pictures.pane.locator("text.given").allTextContents()).toEqual(["1", "2", "3"]);
  expect(await pictures.pane.locator(".candidate.removed").allTextContents()).toEqual(["1", "1", "1"]);

  await pictures.draw("Domains", "X #> 0, X #< 10^30, X #> 10^29.");
  await pictures.says(".pic-values", "1..sup");
  await playground.press("Last step");
  await pictures.says(".pic-values", `1${"0".repeat(28)}1..${"9".repeat(30)}`);

  await pictures.draw("Domains", "member(X, [a]).");
  await pictures.says(".pic", "This query sets no constraints");

  await pictures.draw("Search tree", "queens(4, Qs).");
  await pictures.says(".pic-summary", "2 answers, 4 failures, 6 goals");
  await pictures.pane.getByLabel("Only labeling").uncheck();
  await expect.poll(() => pictures.pane.locator(".pic-summary").textContent()).not.toContain(" 6 goals");
});

test("an answer is shown as a board, and an optimisation as a chart", async () => {
  const playground = await Playground.withProgram(QUEENS);
  await playground.ask("once(small(Rows)), Wrong = [1, 2, 4, 3].");
  await playground.press("Show Rows as a sudoku");
  expect(await playground.transcript.locator(".pic-board text").count()).toBe(16);
  await playground.press("Show Wrong as a board of queens");
  await playground.shows("2 pairs of queens attack each other.");
  await playground.ask("Vs = [X, Y], Vs ins 1..20, X * Y #= Z, X + Y #= 15, once(labeling([max(Z)], Vs)).");
  await playground.shows("Best cost 56");
});

test("on a phone each picture fits, what a program names stays text, and errors are told", async () => {
  const pictures = await Pictures.of(
    QUEENS,
    await newUser({ viewport: { width: 375, height: 740 }, hasTouch: true, colorScheme: "dark" }),
  );
  const markup = "<img src=x>";
  for (const view of ["Search tree", "Why", "Domains"] as const) {
    await pictures.draw(view, `L = ['${markup}', X], X in 1..30, write('${markup}').`);
    await pictures.says(".pic-output", markup);
    await expect.poll(() => pictures.pane.locator(".pic-scroll, .pic-tree").textContent()).toContain(markup);
    await pictures.count("img", 0);
    expect(
      await pictures.pane
        .locator(".pic-scroll, .pic-player, .pic-bar")
        .evaluateAll((parts) => parts.filter((part) => part.scrollWidth > part.clientWidth).length),
    ).toBe(0);
  }
  await pictures.playground.query.fill("repeat, fail.");
  await pictures.playground.press("Domains");
  await pictures.playground.press("Stop");
  await pictures.says(".pic-error", "Stopped");
  await pictures.draw("Why", "queens(4");
  await pictures.says(".pic-error", "syntax error");
  await pictures.draw("Search tree", "quens(4, Qs).");
  await pictures.says(".pic-error", "unknown procedure quens/2");
});
