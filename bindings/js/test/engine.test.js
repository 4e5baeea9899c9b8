// Queries, values, errors and files, through the public interface.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  Compound,
  Dict,
  Engine,
  Float,
  Halt,
  Interrupted,
  PrologError,
  PrologString,
  PrologSyntaxError,
  Rational,
  Var,
} from "hornbill";
import { all, values } from "./helpers.js";

test("answers come one at a time, with bound values", async () => {
  const engine = await Engine.create();
  await engine.consultText("parent(ann, bob). parent(ann, cy). parent(bob, di).");
  assert.deepEqual(await all(engine.query("parent(Who, Child), _Hidden = 1", { Who: "ann" })), [
    { Who: "ann", Child: "bob" },
    { Who: "ann", Child: "cy" },
  ]);
  assert.equal(await engine.once("parent(di, _)"), null);
  assert.deepEqual(await engine.once("atom_length(Text, N)", { Text: "'), halt. %" }), {
    Text: "'), halt. %",
    N: 11,
  });
});

test("each kind of term comes back as it went in", async () => {
  const engine = await Engine.create();
  const kinds = [
    ["atom", 'é😀 "\n'],
    ["atom", "[]"],
    ["is_list", []],
    ["integer", -7],
    ["integer", 2 ** 53 - 1],
    ["integer", 2n ** 53n],
    ["integer", -(2n ** 63n)],
    ["integer", 3n ** 200n],
    ["float", 0.1],
    ["float", 5e-324],
    ["float", new Float(2)],
    ["float", new Float(-0)],
    ["float", new Float(1e300)],
    ["float", -Infinity],
    ["float", NaN],
    ["rational", new Rational(-1n, 3n ** 50n)],
    ["string", new PrologString("text")],
    ["compound", new Compound("f", [[1, [2]], new Compound("g", [])])],
    [
      "is_dict",
      new Dict(
        [
          [1, "one"],
          ["a", [2]],
        ],
        "tag",
      ),
    ],
  ];
  for (const [kind, X] of kinds) {
    assert.deepEqual((await engine.once("call(Kind, X), Y = X", { Kind: kind, X }))?.Y, X);
  }
});

test("booleans, null, maps and objects go in", async () => {
  const engine = await Engine.create();
  const X = [true, null, { a: 1 }, new Map([[2, false]]), new Var("V"), new Var("V")];
  assert.ok(await engine.once("X =@= [true, _, [a-1], [2-false], V, V]", { X }));
  const cycle = [];
  cycle.push(cycle);
  await assert.rejects(engine.once("X = X", { X: cycle }), /holds itself/);
  await assert.rejects(engine.once("X = X", { X: undefined }), /`undefined` cannot be made/);
  await assert.rejects(engine.once("X = X", { X: new Date() }), /this Date cannot be made/);
  await assert.rejects(engine.once("X = X", { X: "\ud800" }), /not valid Unicode/);
  await assert.rejects(engine.once("X = X", { Y: 1 }), /Y/);
});

test("a deep term needs no deep stack", async () => {
  const engine = await Engine.create();
  await engine.consultText("deep(0, z) :- !. deep(N, s(T)) :- M is N - 1, deep(M, T).");
  const { T } = await engine.once("deep(200000, T)");
  assert.equal((await engine.once("deep(200000, _T), _T == T, Ok = yes", { T })).Ok, "yes");
});

test("an answer has its constraints", async () => {
  const answer = await (await Engine.create()).once("dif(X, a)");
  assert.deepEqual(answer.constraints, [new Compound("dif", [new Var("X"), "a"])]);
});

test("loops nest, and leaving one cuts its goal", async () => {
  const engine = await Engine.create();
  const seen = [];
  for await (const { X } of engine.query(
    "setup_call_cleanup(true, between(1, inf, X), assertz(cut))",
  )) {
    seen.push(await values(engine.query("between(1, X, Y)", { X }), "Y"));
    if (X === 2) break;
  }
  assert.deepEqual(seen, [[1], [1, 2]]);
  assert.ok(await engine.once("cut"));
});

test("queries that do not nest are told so", async () => {
  const engine = await Engine.create();
  const [older, newer] = [engine.query("between(1, 3, X)"), engine.query("between(1, 3, X)")];
  for (const query of [older, newer, older]) await query.next();
  await assert.rejects(newer.next(), /must nest/);
  assert.equal((await older.next()).value.X, 3);
});

test("calls that are made together take turns", async () => {
  const engine = await Engine.create();
  const slow = (N) => engine.once("nb_setval(n, N), sleep(0.01), (nb_getval(n, M) ; true)", { N });
  assert.deepEqual(
    (await Promise.all([1, 2, 3].map(slow))).map(({ M }) => M),
    [1, 2, 3],
  );
});

test("errors have a class, a term and a place, and the engine goes on", async () => {
  const engine = await Engine.create();
  await assert.rejects(engine.once("foo("), PrologSyntaxError);
  await assert.rejects(engine.once("throw(ball(1))"), {
    name: "PrologError",
    term: new Compound("ball", [1]),
  });
  await assert.rejects(engine.once("abort"), Interrupted);
  await assert.rejects(
    engine.once("halt(3)"),
    (error) => error instanceof Halt && error.status === 3,
  );
  await assert.rejects(engine.consultText("a(X).\nb :- (.\nc.", { name: "slips.pl" }), {
    name: "PrologSyntaxError",
    file: "slips.pl",
    line: 2,
  });
  const [warning, ...others] = engine.takeWarnings();
  assert.ok(warning instanceof PrologError && others.length === 0);
  assert.match(warning.report, /a\(X\)/);
  assert.deepEqual(await engine.once("c"), {});
});

test("a mistake in the options is named", async () => {
  await assert.rejects(Engine.create({ timeout: 1 }), /unknown option `timeout`/);
  await assert.rejects(Engine.create({ timeLimit: "1" }), RangeError);
  await assert.rejects(Engine.create({ memoryLimit: 2 ** 31 }), RangeError);
  assert.throws(() => new Engine(), /Engine\.create/);
  const { signal } = new AbortController();
  await assert.rejects((await Engine.create()).once("true", { signal }), /after the bindings/);
});

test("files are in memory, and each engine has its own", async () => {
  const files = { "lib/a.pl": "\ufeffa(é).\r\n", "main.pl": ":- ensure_loaded(lib/a)." };
  const [engine, other] = [await Engine.create({ files }), await Engine.create()];
  await engine.consult("main.pl");
  await engine.once("a(X), open('out.txt', write, _S), write(_S, X), close(_S)");
  assert.equal(engine.files.readText("out.txt"), "é");
  assert.deepEqual(
    engine.files.list().map((it) => it.path),
    ["lib/a.pl", "main.pl", "out.txt"],
  );
  assert.deepEqual(other.files.list(), []);
  engine.files.write("lib/a.pl", "a(new).");
  assert.deepEqual(await engine.once("make, a(X)"), { X: "new" });
  engine.files.write("bytes", new Uint8Array([0, 255]));
  assert.deepEqual(engine.files.read("bytes"), new Uint8Array([0, 255]));
  engine.files.remove("bytes");
  assert.throws(() => engine.files.read("bytes"), /bytes: No such file/);
  assert.throws(() => engine.files.write("lib", ""), /is a directory/);
  assert.throws(() => engine.files.write("main.pl/x", ""), /not a directory/);
  await assert.rejects(other.once("shell(ls)"), PrologError);
});

test("the learning solver is there", async () => {
  const engine = await Engine.create();
  await engine.consultText(`
    :- use_module(library(clpfd)).
    apart([]).
    apart([X|Xs]) :- maplist(#\\=(X), Xs), apart(Xs).
    hidden :- length(Free, 40), Free ins 0..1, length(Xs, 4), Xs ins 1..3, apart(Xs), append(Free, Xs, All), label(All).`);
  // Without learning, the search would fail in the same way under each of 2^40 choices.
  assert.equal(await engine.once("hidden"), null);
});

test("a term that shares its parts comes out with them shared", async () => {
  const engine = await Engine.create();
  await engine.consultText(`
    tree(0, [leaf]).
    tree(N, f(T, [T], _{key: T})) :- succ(M, N), tree(M, T).`);
  await engine.register("is_tree", 1, (tree) => tree.name === "f");
  const { Tree } = await engine.once("tree(60, Tree), is_tree(Tree)");
  const { term } = await engine.once("tree(60, T), throw(T)").catch((error) => error);
  for (let tree of [Tree, term]) {
    for (let level = 0; level < 60; level++) {
      const [first, [second], third] = tree.args;
      // Not `deepEqual`, whose report would spell the trees out.
      assert.ok(first === second && first === third.get("key"));
      tree = first;
    }
    assert.deepEqual(tree, ["leaf"]);
  }
});

test("a misplaced or mistyped argument is refused, and not passed over", async () => {
  const engine = await Engine.create();
  const controller = new AbortController();
  await assert.rejects(engine.once("X = 1", new Map([["X", 2]])), /bindings must be a plain/);
  await assert.rejects(engine.once("true", null), /bindings must be a plain/);
  await assert.rejects(engine.once("true", controller.signal), /signal goes after the bindings/);
  await assert.rejects(engine.once("true", {}, controller), /options must be a plain/);
  await assert.rejects(engine.once("true", {}, { signal: controller }), /must be an AbortSignal/);
  await assert.rejects(engine.once("X = Y", { X: new Rational(1n, 0n) }), /cannot be zero/);
  await assert.rejects(engine.once("X = Y", { X: new Float("one") }), TypeError);
  await assert.rejects(Engine.create({ files: new Map([["a", ""]]) }), /files must be a plain/);
  await assert.rejects(Engine.create({ shouldStop: true }), /must be a function/);
});

test("an arity beyond 32 bits names no predicate", async () => {
  const engine = await Engine.create();
  await engine.consultText("p(1).");
  assert.equal(await engine.once("current_predicate(p/4294967297)"), null);
  assert.equal(await engine.once("current_predicate(_//4294967295)"), null);
});
