import { expect, test } from "vitest";
import { newUser, site } from "./support/harness.ts";
import { linkTo, Playground } from "./support/playground.ts";

test("work survives a reload, and no example or link overwrites it", async () => {
  const browser = await newUser();
  const user = await Playground.open("", browser);
  await user.edit("mine(1).");
  await user.query.fill("mine(X).");
  await user.saves("mine(X).");
  await user.reload();
  expect([await user.source(), await user.query.inputValue()]).toEqual(["mine(1).", "mine(X)."]);
  const before = await user.records();

  await user.goTo(linkTo({ title: "Cryptarithms", files: [{ name: "crypt1.pl", text: "theirs.", load: true }] }));
  await expect.poll(() => user.source()).toBe("theirs.");
  expect(await user.records()).toEqual(before);
  await user.edit("theirs(changed).");
  await user.saves("theirs(changed).");
  expect(await user.records()).toMatchObject(before);

  await user.goTo("#example=crypt1.pl");
  await expect.poll(() => user.source()).toContain("puzzle1");
  await user.press("Open mine");
  await expect.poll(() => user.source()).toBe("mine(1).");

  const later = await Playground.open("", browser);
  expect(await later.source()).toBe("theirs(changed).");
  await later.press("My work");
  await later.button("Delete Cryptarithms").first().click();
  await later.press("Delete");
  await expect.poll(() => later.records()).toEqual(before);
});

test("two tabs that change the same work lose nothing", async () => {
  const browser = await newUser();
  const first = await Playground.open("#new", browser);
  await first.edit("shared.");
  await first.saves("shared.");
  const second = await Playground.open("", browser);
  expect(await second.source()).toBe("shared.");

  await first.edit("from(first).");
  await first.saves("from(first).");
  await second.query.fill("only_a_query.");
  await second.edit("from(second).");
  await second.notifies("Another tab has changed this program too");
  await Promise.all([first.reload(), second.reload()]);
  expect([await first.source(), await second.source()]).toEqual(["from(first).", "from(second)."]);
  expect(Object.keys(await first.records())).toHaveLength(2);
});

test("full storage gives a message, and nothing is dropped unasked", async () => {
  const user = await Playground.open("#new");
  const devtools = await user.page.context().newCDPSession(user.page);
  const { origin } = new URL(site.url);
  await devtools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 1 });
  await user.edit("precious.");
  await user.notifies("the browser's storage is full");
  await user.goTo("#example=party.pl");
  await user.press("Cancel");
  expect(await user.ask("precious.")).toBe("true.");

  await devtools.send("Storage.overrideQuotaForOrigin", { origin });
  await user.edit("precious(still).");
  await user.saves("precious(still).");
  expect(await user.notices.textContent()).toBe("");
});

test("a shared link holds the program and query, and opening it runs nothing", async () => {
  const author = await Playground.open("#new");
  const program = ":- writeln(directive).\n:- if(true).\nfact('<b>é</b>').\n:- endif.\n";
  await author.edit(program);
  await author.page.getByLabel("Name of this program").fill("<i>Week 1</i>");
  await author.query.fill("fact(X).");
  await author.press("Share");
  const link = author.page.getByLabel("Link", { exact: true });
  await expect.poll(() => link.inputValue()).toContain("#v1=");

  const reader = await Playground.open((await link.inputValue()).slice(site.url.length));
  expect([await reader.source(), await reader.query.inputValue()]).toEqual([program, "fact(X)."]);
  expect(await reader.page.title()).toBe("<i>Week 1</i> – hornbill");
  await reader.editor.press("F12");
  await reader.editor.press("Control+Space");
  await reader.page.waitForLoadState("networkidle");
  expect(reader.page.workers().filter((worker) => worker.url().includes("analysis"))).toEqual([]);
  expect(await reader.transcript.textContent()).toBe("");
  expect(await reader.records()).toEqual({});
  expect(await reader.ask("fact(X).")).toBe("directive\nX = '<b>é</b>'.");
  await reader.editor.locator(".pl-bundledCall").first().waitFor();
});
