import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { newUser, open, site } from "./support/harness.ts";
import { linkTo, Playground } from "./support/playground.ts";

const summary = (user: Playground): Promise<string | null> => user.page.locator("#exercise .summary").textContent();

test("a teacher puts an exercise in a link, and a student sees which queries pass", async () => {
  const teacher = await Playground.open("#new");
  await teacher.edit("double(X, X).\n");
  await teacher.press("Share");
  await teacher.press("Add an exercise");
  await teacher.editor.focus();
  await teacher.page.keyboard.insertText("?- double(0, Y).\nY = 0.\n\n?- double(2, Y).\nY = 4.\n");
  await teacher.press("Share");
  const link = teacher.page.getByLabel("Link", { exact: true });
  await expect.poll(() => link.inputValue()).toContain("#v1=");
  const plain = await link.inputValue();
  await teacher.page.getByLabel("Queries to click").fill("double(5, Y).");
  await expect.poll(() => link.inputValue()).not.toBe(plain);

  const student = await Playground.open((await link.inputValue()).slice(site.url.length));
  expect(await student.button("double(5, Y).").isVisible()).toBe(true);
  await student.press("Check");
  await expect.poll(() => summary(student)).toBe("2 of 3 pass.");
  expect(await student.page.locator("#exercise .failed").innerText()).toMatch(
    /double\(2, Y\)[^]*Expected\s+Y = 4\.[^]*gives\s+Y = 2\./,
  );

  await student.edit("double(_, _) :- repeat, fail.\n");
  await expect.poll(() => summary(student)).toBe("The files have changed since this check.");
  await student.press("Check");
  await student.page.locator("#exercise .passed").waitFor();
  await student.press("Stop checking");
  await expect.poll(() => summary(student)).toContain("Stopped.");

  await student.edit("double(X, Y) :- Y is 2 * X.\n");
  await student.editor.press("Control+Enter");
  await expect.poll(() => summary(student)).toBe("3 of 3 pass.");

  await student.press("exercise.qa");
  await student.edit("% A comment.\nnot a query\n");
  await student.press("Check");
  await expect.poll(() => summary(student)).toMatch(/did not finish.*2/);
});

async function coursePage(markup: string, blockStorage: boolean): Promise<Page> {
  site.overrides.set("course.html", `<!doctype html><meta charset="utf-8"><h1>Week 1</h1>${markup}`);
  const browser = await newUser();
  if (blockStorage) {
    await browser.addInitScript(() => {
      const get = (): never => {
        throw new DOMException("Access is denied for this document.", "SecurityError");
      };
      for (const name of ["indexedDB", "localStorage", "caches"])
        Object.defineProperty(window, name, { get, configurable: true });
    });
  }
  return open(`${site.url}course.html`, browser);
}

test("the playground can be embedded, and keeps a student's work there if it may", async () => {
  const teacher = await Playground.open(
    linkTo({ title: 'Say "hi" <now>', files: [{ name: "a.pl", text: "a(1).", load: true }], query: "a(X)." }),
  );
  await teacher.press("Share");
  const snippet = teacher.page.getByLabel("To embed in a course page");
  await expect.poll(() => snippet.inputValue()).toContain("<iframe");

  for (const blockStorage of [false, true]) {
    const sandbox = blockStorage
      ? 'sandbox="allow-scripts allow-same-origin allow-forms allow-downloads allow-popups" '
      : "";
    const page = await coursePage((await snippet.inputValue()).replace("src=", `${sandbox}src=`), blockStorage);
    const frame = page.frameLocator("iframe");
    const editor = frame.getByRole("textbox", { name: "Editor" });
    expect(await page.locator("iframe").getAttribute("title")).toBe('Say "hi" <now>');
    await frame.locator("main:not([inert])").waitFor();
    await editor.fill("a(2).");
    await frame.getByRole("button", { name: "Run" }).click();
    await frame.getByText("X = 2.", { exact: true }).waitFor();
    expect(await frame.getByRole("button", { name: "Examples" }).isVisible()).toBe(false);

    if (blockStorage) {
      expect(await frame.getByRole("alert").textContent()).toContain("does not allow storage");
      const [tab] = await Promise.all([
        page.context().waitForEvent("page"),
        frame.getByRole("button", { name: "Open in a tab" }).click(),
      ]);
      await expect.poll(() => new Playground(tab).source()).toBe("a(2).");
    } else {
      await frame.getByText("Saved", { exact: true }).waitFor();
      await page.goto(page.url() + "?again");
      await expect.poll(() => editor.textContent()).toBe("a(2).");
      await frame.getByRole("button", { name: "Start again" }).click();
      await expect.poll(() => editor.textContent()).toBe("a(1).");
    }
  }
});
