// Predicates that are written in JavaScript.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Compound, Engine, PrologError, PrologString } from "hornbill";
import { later, values } from "./helpers.js";

test("a function tests, or gives values, at once or later", async () => {
  const engine = await Engine.create();
  await engine.register("is_even", 1, (n) => n % 2 === 0);
  await engine.register("shout", 2, (name) => [name, name.toUpperCase()]);
  await engine.register("double", 2, (n) => later(n < 3 && [n, 2 * n]));
  assert.deepEqual(await values(engine.query("between(1, 4, N), is_even(N)"), "N"), [2, 4]);
  assert.deepEqual(await engine.once("shout(ann, X)"), { X: "ANN" });
  assert.deepEqual(await values(engine.query("between(1, 4, N), double(N, M)"), "M"), [2, 4]);
  assert.deepEqual(
    (await engine.once("findall(M, (between(1, 4, N), double(N, M)), Ms)")).Ms,
    [2, 4],
  );
  assert.deepEqual(
    (await engine.once("thread_create(double(1, 2), T), thread_join(T, Status)")).Status,
    "true",
  );
});

test("a generator gives answers on backtracking, and is closed by a cut", async () => {
  const engine = await Engine.create();
  const closed = [];
  await engine.register("natural", 1, function* () {
    try {
      yield false;
      for (let n = 0; ; n++) yield [n];
    } finally {
      closed.push("natural");
    }
  });
  await engine.register("letter", 1, async function* () {
    yield [await later("a")];
    yield [await later("b")];
  });
  assert.deepEqual(await engine.once("natural(N), N * N > 50"), { N: 8 });
  assert.deepEqual(closed, ["natural"]);
  assert.deepEqual(await values(engine.query("letter(L)"), "L"), ["a", "b"]);
});

test("Prolog catches what a predicate throws, or else the caller gets the original", async () => {
  const engine = await Engine.create();
  const original = new RangeError("too far");
  await engine.register("now", 0, () => {
    throw original;
  });
  await engine.register("then", 0, () => Promise.reject(original));
  await engine.register("ball", 0, () =>
    Promise.reject(new PrologError(new Compound("mine", [1]))),
  );
  for (const goal of ["now", "then"]) {
    assert.deepEqual(
      await engine.once(`catch(${goal}, error(javascript_error(Name, Message), _), true)`),
      {
        Name: "RangeError",
        Message: new PrologString("too far"),
      },
    );
    await assert.rejects(engine.once(goal), (error) => error === original);
  }
  assert.deepEqual(await engine.once("catch(ball, mine(N), true)"), { N: 1 });
});

test("mistakes in a predicate are named", async () => {
  const engine = await Engine.create();
  await engine.register("forgetful", 0, () => {});
  await engine.register("short", 2, () => [1]);
  await engine.register("nested", 0, async () => Boolean(await engine.once("true")));
  await assert.rejects(engine.once("forgetful"), /must give true, false or an array/);
  await assert.rejects(engine.once("short(_, _)"), /array of 2 values/);
  await assert.rejects(engine.once("nested"), /cannot use the engine that calls it/);
  await assert.rejects(
    engine.register("write", 1, () => true),
    PrologError,
  );
});

test("a predicate may use the files", async () => {
  const engine = await Engine.create({ files: { "note.txt": "hello" } });
  await engine.register("note", 1, () => [engine.files.readText("note.txt")]);
  assert.deepEqual(await engine.once("note(X)"), { X: "hello" });
});

test("what was written before a call arrives before it", async () => {
  const log = [];
  const engine = await Engine.create({ output: (text) => log.push(text) });
  await engine.register("note", 0, function* () {
    yield log.push("first") > 0;
    yield log.push("second") > 0;
  });
  await engine.once("write(a), note, write(b), fail");
  assert.deepEqual(log, ["a", "first", "b", "second", "b"]);
});

test("whatever a predicate throws reaches the caller", async () => {
  const [engine, bare] = [await Engine.create(), Object.create(null)];
  await engine.register("odd", 0, () => Promise.reject(bare));
  await assert.rejects(engine.once("odd"), (error) => error === bare);
});
