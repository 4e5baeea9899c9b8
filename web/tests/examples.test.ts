import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MENU } from "../src/examples/menu.ts";
import { Playground } from "./support/playground.ts";

const examples = Object.values(MENU).flat();
/** The end of an answer, or of Turbo Prolog's list of them. */
const ANSWERED = /((?<!false)\.| ;|\d Solutions)(\nWrote .*)?$/;

test("the menu has every program in programs/", () => {
  const programs = readdirSync(join(import.meta.dirname, "../../programs"), { withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  expect(programs.length).toBeGreaterThan(10);
  expect(examples.map(({ file }) => file)).toEqual(expect.arrayContaining(programs.map(({ name }) => name)));
});

test("every query of every example has an answer, and no message", { timeout: 600_000 }, async () => {
  const user = await Playground.open("#new");
  for (const { file, title, queries } of examples) {
    await user.press("Examples");
    await user.page.getByRole("link", { name: `${title} ${file}`, exact: true }).click();
    await expect.poll(() => user.page.title()).toBe(`${title} – hornbill`);
    for (const query of queries) {
      await user.starting(() => user.press(query));
      await user.until("idle", "more", "input");
      if (await user.button("End of input").isVisible()) await user.press("End of input");
      await user.until("idle", "more");
      const shown = await user.latest();
      expect(shown, query).not.toMatch(/error|warning|crashed/i);
      expect(shown, query).toMatch(query.startsWith("why") ? /fails/ : ANSWERED);
    }
  }
});

test("a sudoku and a board of queens in an answer can be seen as such", async () => {
  const user = await Playground.open("#example=sudoku1.pl");
  await user.press("Run");
  await user.transcript.getByRole("button", { name: /Rows as a sudoku/ }).click();
  expect((await user.transcript.locator(".shown-board").innerText()).replace(/\D/g, "")).toContain(
    "987654321246173985",
  );

  await user.ask("Queens = [2, 4, 6, 1, 3, 5].");
  await user.transcript.getByRole("button", { name: /Queens as .*queens/ }).click();
  expect(await user.transcript.locator(".shown-board").count()).toBe(2);
});

test("an optimisation shows its best cost", async () => {
  const user = await Playground.open("#example=golomb.pl");
  await user.ask("ruler(7, Marks).");
  expect(await user.transcript.locator(".costs").textContent()).toContain("25");
});

test("each picture is drawn of the prompt's query, and can be stopped", async () => {
  const user = await Playground.open("#example=party.pl");
  const picture = user.page.locator("#picture");
  const shows = (text: string): Promise<void> => expect.poll(() => picture.textContent()).toContain(text);
  await user.press("Search tree");
  await shows("friend(ann, Who)");
  await user.query.fill("invited(cy).");
  await user.press("Why");
  await shows("busy(cy)");
  await user.query.fill("X in 1..5, X #> 3, label([X]).");
  await user.press("Domains");
  await shows("1 decision, 1 answer");

  await user.query.fill("sleep(100).");
  await user.press("Draw");
  await user.until("running");
  await user.press("Stop");
  await shows("Stopped.");
  await user.press("Answers");
  expect(await user.ask("busy(X).")).toBe("X = bob.");
});
