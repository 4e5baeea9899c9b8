import { expect, test } from "vitest";
import { newUser } from "./support/harness.ts";
import { Playground } from "./support/playground.ts";

test("the keyboard reaches every control, each has a name, and none traps it", async () => {
  const user = await Playground.open();
  const { page } = user;
  const focused = (): Promise<string> =>
    page.evaluate(() =>
      document.activeElement === document.body
        ? "(left the page)"
        : (document.activeElement?.ariaLabel ?? document.activeElement?.textContent ?? ""),
    );
  const names: string[] = [];
  while (names.length < 50 && names.at(-1) !== "Later query") {
    await page.keyboard.press("Tab");
    names.push(await focused());
  }
  expect(names).not.toContain("");
  expect(names).toEqual(
    expect.arrayContaining([
      "Examples",
      "Share",
      "crypt1.pl",
      "Files",
      "Editor",
      "Search tree",
      "Query",
      "Run",
      "Later query",
    ]),
  );

  await user.button("Skip to the query").press("Enter");
  await page.keyboard.type("member(X, [1, 2]).\n");
  await user.until("more");
  await expect.poll(() => page.locator("#announcer").textContent()).toContain("X = 1 ;");
  await user.button("Next").press("Enter");
  await user.until("idle");
  expect(await focused()).toBe("Run");
  expect(
    await page.evaluate(() => document.activeElement && getComputedStyle(document.activeElement).outlineStyle),
  ).toBe("solid");

  await user.button("Examples").press("Enter");
  await page.keyboard.press("Escape");
  await expect.poll(focused).toBe("Examples");
});

test("on a phone everything fits the width, and a query can be run", async () => {
  const user = await Playground.open(
    "",
    await newUser({ viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true }),
  );
  await user.button("Run").tap();
  await user.shows("S = 9");
  expect(await user.page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  for (const name of ["Examples", "Share", "Files", "Run", "Stop", "Later query"]) {
    const { x = -1, y = -1, width = 0, height = 0 } = (await user.button(name).boundingBox()) ?? {};
    expect(x >= 0 && x + width <= 360 && y >= 0 && y + height <= 700, name).toBe(true);
  }
});

test("with large text on a projector, a picture has room and its controls are whole", async () => {
  const user = await Playground.open("#example=party.pl", await newUser({ viewport: { width: 1280, height: 720 } }));
  for (let step = 0; step < 4; step++) await user.press("Larger text");
  await user.press("Search tree");
  await user.page.locator(".pic-player").waitFor();
  expect(await user.page.locator(".pic").evaluate((picture) => picture.scrollHeight - picture.clientHeight)).toBe(0);
  expect((await user.page.locator(".pic-stage").boundingBox())?.height).toBeGreaterThan(180);
  await user.press("Taller picture");
  expect((await user.page.locator(".pic-stage").boundingBox())?.height).toBeGreaterThan(350);
});

test("the page follows the system's colours, and keeps the user's choice of colours and size", async () => {
  const user = await Playground.open("", await newUser({ colorScheme: "dark" }));
  const isDark = (): Promise<boolean> =>
    user.page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 128);
  const textSize = (): Promise<string> => user.editor.evaluate((editor) => getComputedStyle(editor).fontSize);
  expect([await isDark(), await textSize()]).toEqual([true, "16px"]);
  await user.press("Switch between light and dark");
  await user.press("Larger text");
  await user.reload();
  expect([await isDark(), await textSize()]).toEqual([false, "18px"]);
});
