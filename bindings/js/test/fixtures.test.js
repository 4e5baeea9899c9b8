// The project's fixtures, but for the queries in `needs-a-system.txt`.

import assert from "node:assert/strict";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { dirname } from "node:path/posix";
import { test } from "node:test";
import { runFixture } from "hornbill/tooling";
import { all } from "./helpers.js";

const root = new URL("../../../", import.meta.url);
const FIXTURES = "/project/tests/fixtures/";

const files = {};
for (const folder of ["tests/fixtures/", "programs/", "examples/"]) {
  for (const name of readdirSync(new URL(folder, root), { recursive: true })) {
    const url = new URL(folder + name, root);
    if (statSync(url).isFile()) files[`/project/${folder}${name}`] = readFileSync(url);
  }
}

const excuses = readFileSync(new URL("needs-a-system.txt", import.meta.url), "utf8")
  .split("\n")
  .filter((line) => /^[^#]/.test(line))
  .map((line) => /^(\S+) *(.*)$/.exec(line))
  .map(([, fixture, text]) => ({ path: FIXTURES + fixture, text }));

test("each excuse names a fixture", () => {
  assert.deepEqual(
    excuses.filter(({ path }) => !(path in files)),
    [],
  );
});

for (const path of Object.keys(files).filter(
  (name) => name.startsWith(FIXTURES) && name.endsWith(".qa"),
)) {
  test(path.slice(FIXTURES.length), async () => {
    const options = { files, folder: dirname(path), timeLimit: 300 };
    const failed = (await all(runFixture(files[path].toString(), options))).filter(
      (it) => !it.passed,
    );
    const texts = excuses.filter((it) => it.path === path).map((it) => it.text);
    assert.deepEqual(
      failed.filter(({ query }) => !texts.some((text) => query.includes(text))),
      [],
    );
    const unused = texts.filter((text) => !failed.some(({ query }) => query.includes(text)));
    assert.deepEqual(unused, [], "these excuses are not needed");
  });
}
