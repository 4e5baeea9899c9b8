// The files in samples/ are frozen: every later release must open them.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { LINK_BYTES, LINK_ITEMS } from "../src/limits.ts";
import { readLink, writeLink } from "../src/work/link.ts";
import { linkTo, Playground } from "./support/playground.ts";

const sample = (name: string): string => readFileSync(join(import.meta.dirname, "samples", name), "utf8").trim();
const LINK = sample("link-v1.txt");
const SAVED: unknown = JSON.parse(sample("saved-v1.json"));

async function expectSample(user: Playground): Promise<void> {
  expect(await user.page.getByLabel("Name of this program").inputValue()).toBe("Zoë's family");
  expect(await user.ask(await user.query.inputValue())).toBe("X = zoë,\nSize = 3.");
  expect(await user.page.locator("#samples").textContent()).toBe("child(zoë).");
  expect(await user.button("Exercise").isVisible()).toBe(true);
}

test("a link of version 1 opens", async () => {
  await expectSample(await Playground.open(LINK));
  expect(await readLink(await writeLink(await readLink(LINK)))).toEqual(await readLink(LINK));
});

test("the manual's link opens", async () => {
  const manual = readFileSync(join(import.meta.dirname, "../../docs/playground.md"), "utf8");
  const user = await Playground.open(linkTo(JSON.parse(/```json\n([^`]*)```/.exec(manual)?.[1] ?? "")));
  expect(await user.ask(await user.query.inputValue())).toBe("Who = bob.");
});

test("saved work of version 1 opens, and records that cannot be read are left as they are", async () => {
  const user = await Playground.open();
  const unreadable = {
    newer: { version: 2, revision: 1, saved: 2e12, everything: "else" },
    damaged: { version: 1, revision: 1, saved: 2e12, program: 3 },
  };
  await user.records({ sample: SAVED, ...unreadable });
  await user.reload();
  await user.notifies("is damaged");
  await expectSample(user);
  await user.goTo("#work=newer");
  await user.notifies("saved by a newer version");
  await user.edit("changed.");
  await user.saves("changed.");
  expect(await user.records()).toMatchObject({ ...unreadable, sample: { version: 1, revision: 8 } });
  await user.press("My work");
  expect(JSON.parse((await user.downloaded("Download")).toString())).toEqual(unreadable.newer);
});

test("a link that cannot be read says why", async () => {
  const file = { name: "a.pl", text: "" };
  const bomb = `#v1=${deflateSync(Buffer.alloc(50 * LINK_BYTES, " ")).toString("base64url")}`;
  await expect(readLink(LINK.slice(0, -9))).rejects.toThrow("only a part of it was copied");
  await expect(readLink("#v1=")).rejects.toThrow("damaged");
  await expect(readLink(linkTo({ files: "none" }))).rejects.toThrow("does not hold a program");
  await expect(readLink(linkTo({ files: [{ ...file, name: "../a.pl" }] }))).rejects.toThrow("not a relative path");
  await expect(readLink(linkTo({ files: [file, file] }))).rejects.toThrow("the same name");
  await expect(readLink(linkTo({ files: [file, { ...file, name: "a.pl/b.pl" }] }))).rejects.toThrow("name of a folder");
  await expect(readLink(linkTo({ files: [], queries: Array(LINK_ITEMS + 1).fill("true.") }))).rejects.toThrow(
    "A link can hold",
  );
  const large = { ...(await readLink(LINK)), query: " ".repeat(LINK_BYTES) };
  await expect(writeLink(large)).rejects.toThrow("A link can hold 2 MB");

  const user = await Playground.open(bomb);
  await user.notifies("A link can hold 2 MB");
  await user.goTo(LINK.replace("v1", "v2"));
  await user.notifies("made by a newer version");
  expect(user.page.url()).toContain("#v2=");
  await user.goTo(LINK.slice(0, -9));
  await user.notifies("This link is damaged");
  await user.goTo("#work=elsewhere");
  await user.notifies("not saved in this browser");
  expect(await user.source()).toContain("puzzle1");
});
