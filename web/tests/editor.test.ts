import { expect, test } from "vitest";
import { FILE_BYTES } from "../src/limits.ts";
import { linkTo, Playground } from "./support/playground.ts";

const FAMILY =
  "%!  parent(?Parent, ?Child)\n%   Who is whose.\nparent(ann, bob).\n\nelder(X) :- parnet(X, _), atom_length(X, 3).\n";

test("the editor has colours, diagnostics with fixes, hover, completion and definitions", async () => {
  const user = await Playground.open("#new");
  const { page, editor } = user;
  await user.edit(FAMILY);
  await editor.locator(".pl-bundledCall", { hasText: "atom_length" }).waitFor();
  expect(await editor.locator(".pl-variable").first().textContent()).toBe("X");
  expect(await editor.locator(".pl-comment").last().textContent()).toBe("%   Who is whose.");

  await editor.locator(".cm-lintRange").first().hover();
  expect(await page.locator(".cm-diagnostic").textContent()).toContain("parnet/2");
  await page.locator(".cm-diagnosticAction").first().click();
  await expect.poll(() => user.source()).toContain("elder(X) :- parent(X, _)");
  await editor.locator(".cm-lintRange").waitFor({ state: "detached" });

  await editor.locator(".pl-bundledCall", { hasText: "atom_length" }).hover();
  await page.locator(".documentation", { hasText: "atom_length(" }).waitFor();
  await editor.locator(".pl-call", { hasText: "parent" }).click();
  await editor.press("F1");
  await page.locator(".documentation", { hasText: "Who is whose." }).waitFor();
  await editor.press("F12");
  await expect
    .poll(() => page.evaluate(() => getSelection()?.anchorNode?.parentElement?.closest(".cm-line")?.textContent))
    .toBe("parent(ann, bob).");

  await editor.press("Control+End");
  await editor.pressSequentially("go :-\nnumli");
  await page.getByRole("option", { name: "numlist/3" }).click();
  expect(await user.source()).toContain("go :-\n    numlist");
});

test("a place in a message leads to its file and line", async () => {
  const user = await Playground.withProgram("first.\n");
  await user.press("New file");
  await user.page.getByLabel("File name").fill("main.pl");
  await user.press("OK");
  await user.page.getByLabel("File name").fill("my rules.pl");
  await user.press("OK");
  await expect.poll(() => user.source()).toBe("");
  await user.edit("second.\n\nthird(Lonely).\n");
  await user.press("main.pl");
  expect(await user.ask("first, second.")).toMatch(/Lonely[^]*true\.$/);
  await user.transcript.getByRole("button", { name: "my rules.pl:3:7" }).click();
  expect(await user.editor.locator(".marked-line").textContent()).toBe("third(Lonely).");

  await user.press("Files");
  await user.page.getByLabel("Load my rules.pl", { exact: true }).uncheck();
  await user.press("Rename my rules.pl");
  await user.page.getByLabel("File name").fill("lib/rules.pl");
  await user.press("OK");
  await user.press("Delete main.pl");
  await user.press("Delete");
  await user.press("Close");
  expect(
    await user.ask("\\+ current_predicate(first/0), \\+ current_predicate(second/0), exists_file('lib/rules.pl')."),
  ).toBe("true.");
});

test("files are dropped in as people save them", async () => {
  const user = await Playground.open();
  const latin1 = Buffer.from("caf\xe9\r\n", "latin1");
  await user.drop({
    "FAMILY.PL": Buffer.from("\ufeff:- op(700, xfx, likes).\r\n:- include(facts).\r\nname('Zoë')."),
    "facts.pl": Buffer.from("ann likes tea.\r\n"),
    "old.txt": latin1,
    "huge.pl": Buffer.alloc(FILE_BYTES + 1, " "),
  });
  await expect.poll(() => user.source()).toBe(":- op(700, xfx, likes).\n:- include(facts).\nname('Zoë').");
  await user.notifies("old.txt is not UTF-8 text");
  await user.notifies("huge.pl was not added. It is larger than 5 MB.");
  expect(await user.ask("name(N), ann likes What, size_file('old.txt', Size).")).toBe(
    "N = 'Zoë',\nWhat = tea,\nSize = 6.",
  );

  await user.press("Files");
  await user.page
    .locator("input[type=file]")
    .setInputFiles({ name: "facts.pl", mimeType: "text/plain", buffer: Buffer.from("ann likes cake.") });
  await user.press("Replace");
  await user.saves("cake");
  await user.reload();
  expect(await user.ask("ann likes What.")).toBe("What = cake.");
  await user.press("old.txt");
  expect(await user.downloaded("Download")).toEqual(latin1);
});

test("files that a program writes can be opened and downloaded", async () => {
  const user = await Playground.open("#example=crypt2.pl");
  await user.press("Run");
  await user.press("Open solutions.txt");
  expect(await user.source()).toContain("Problem: [A,M]+[P,M]=[D,A,Y]");
  expect((await user.downloaded("Download solutions.txt")).toString()).toContain("There are total 21 solutions");

  await user.ask(
    "open('bytes.bin', write, Out, [type(binary)]), put_byte(Out, 255), close(Out), delete_file('solutions.txt').",
  );
  await user.press("Files");
  expect(await user.page.locator("dialog .name").allTextContents()).toEqual([
    "crypt2.pl",
    "lib/cryptarithm.pl",
    "bytes.bin",
  ]);
  expect([...(await user.downloaded("Download bytes.bin"))]).toEqual([255]);
  await user.press("Close");

  await user.ask("tell('crypt2.pl'), write(oops), told.");
  expect(await user.source()).toBe("oops");
  await user.editor.press("Control+z");
  expect(await user.source()).toContain(":- module(crypt2");

  // This file has never been in the editor, which therefore cannot undo the change.
  expect(await user.ask("tell('lib/cryptarithm.pl'), told.")).toContain("Wrote over your lib/cryptarithm.pl.");
  await user.press("Put back lib/cryptarithm.pl");
  await user.press("lib/cryptarithm.pl");
  expect(await user.source()).toContain(":- module(cryptarithm");
});

test("the files that are loaded are one program, to the engine and to the editor", async () => {
  const files = [
    { name: "first.pl", text: "first :- second, third.\n", load: true },
    { name: "it's later.pl", text: "second.\n", load: true },
  ];
  const user = await Playground.open(linkTo({ files }));
  const shown = await user.ask("second.");
  expect(shown.match(/unknown procedure \S+/g)).toEqual(["unknown procedure third/0"]);
  await expect.poll(() => user.editor.locator(".cm-lintRange").allTextContents()).toEqual(["third"]);
});
