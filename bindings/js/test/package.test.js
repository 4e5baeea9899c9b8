// The package as a user gets it: packed, and installed into an empty project.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";

const home = fileURLToPath(new URL("..", import.meta.url));
const project = mkdtempSync(join(tmpdir(), "hornbill-"));
const run = (command, ...args) => execFileSync(command, args, { cwd: project, encoding: "utf8" });

before(() => {
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  const archive = run("npm", "pack", "--silent", home).trim();
  run("npm", "install", "--silent", "--offline", "--no-audit", "--no-fund", `./${archive}`);
});

after(() => rmSync(project, { recursive: true }));

for (const page of ["README.md", "../../docs/javascript.md"]) {
  test(`the examples of ${page} print what their comments say`, () => {
    const examples = [...readFileSync(join(home, page), "utf8").matchAll(/^```js\n(.*?)^```/gms)];
    assert.notEqual(examples.length, 0);
    for (const [, code] of examples) {
      writeFileSync(join(project, "example.js"), code);
      const expected = Array.from(code.matchAll(/console\.log.*\/\/ (.*)/g), ([, line]) => line);
      assert.deepEqual(run(process.execPath, "example.js").trimEnd().split("\n"), expected);
    }
  });
}

test("its types accept good calls and refuse bad ones", () => {
  const code = `
    import { Compound, Engine, type Term } from "hornbill";
    const engine = await Engine.create({ output: (text) => text.length });
    await engine.register("pair", 1, function* () { yield [new Compound("-", [true, { a: null }])]; });
    for await (const { X, constraints } of engine.query("pair(X)", { X: [1n] })) {
      const terms: Term[] = [X, ...constraints];
    }
    // @ts-expect-error: a limit is a number
    await Engine.create({ timeLimit: "1" });`;
  writeFileSync(join(project, "use.ts"), code);
  const tsc = join(home, "node_modules/typescript/bin/tsc");
  const options = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022"];
  assert.equal(run(process.execPath, tsc, ...options, "use.ts"), "");
});
