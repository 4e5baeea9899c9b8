// Stopping, limits and waiting: all that needs a query to be run in slices.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Compound, Engine, Interrupted, LimitExceeded, PrologString } from "hornbill";
import { all, later, soon } from "./helpers.js";

const never = () => new Promise(() => {});
const ENDLESS = [
  "repeat, fail",
  "findall(X, (between(1, inf, X), X < 0), _)",
  "sleep(1000)",
  "read(_)",
  "never",
  "thread_create((repeat, fail), T), thread_join(T)",
  "thread_create(sleep(1000), T), thread_join(T)",
  "thread_create(read(_), T), thread_join(T)",
  "engine_create(x, (repeat, fail), E), engine_next(E, _)",
  "length(Xs, 30), Xs ins 1..29, apart(Xs), label(Xs)",
];

async function endless(options) {
  const engine = await Engine.create({ input: never, ...options });
  await engine.register("never", 0, never);
  await engine.consultText(`:- use_module(library(clpfd)).
    apart([]).
    apart([X|Xs]) :- maplist({X}/[Y]>>(abs(X - Y) #> 0), Xs), apart(Xs).`);
  return engine;
}

for (const goal of ENDLESS) {
  test(`a signal stops ${goal}`, async () => {
    const engine = await endless();
    const guarded = `setup_call_cleanup(true, (${goal}), assertz(tidied))`;
    await assert.rejects(engine.once(guarded, {}, soon()), { name: "AbortError" });
    assert.ok(await engine.once("tidied, apart([1, 2])"));
  });

  test(`the time limit stops ${goal}`, async () => {
    await assert.rejects((await endless({ timeLimit: 1 })).once(goal), LimitExceeded);
  });

  test(`call_with_time_limit/2 stops ${goal}`, async () => {
    const answer = await (
      await endless()
    ).once(`catch(call_with_time_limit(0.03, (${goal})), Ball, true)`);
    assert.match(JSON.stringify(answer.Ball), /time_limit_exceeded/);
  });
}

const PIGEONS = `:- use_module(library(sat)).
  pigeons(C) :- between(0, 20, P), findall(V, (between(1, 20, H), V is 20*P + H), C).
  pigeons([A, B]) :-
      between(1, 20, H), between(0, 20, P), between(0, 20, Q), P < Q,
      A is -(20*P + H), B is -(20*Q + H).`;

for (const goal of [
  "findall(C, pigeons(C), Cs), begin, sat_solve(Cs, _)",
  "X #> Y, Y #> X, begin, X in 0..1000000000000000",
  "begin, repeat, fail",
]) {
  test(`shouldStop stops ${goal}`, async () => {
    let asksLeft = Infinity;
    const engine = await endless({ shouldStop: () => --asksLeft === 0 });
    await engine.consultText(PIGEONS);
    await engine.register("begin", 0, () => Boolean((asksLeft = 2)));
    await assert.rejects(engine.once(goal), Interrupted);
    assert.ok(await engine.once("apart([1, 2]), sat_solve([[1]], [1])"));
  });
}

test("a signal stops a load, endless quick answers, and a call that waits its turn", async () => {
  const engine = await Engine.create();
  await assert.rejects(engine.consultText("a. :- repeat, fail. b.", soon()), {
    name: "AbortError",
  });
  assert.ok(await engine.once("a, \\+ current_predicate(b/0)"));
  await assert.rejects(all(engine.query("repeat", {}, soon())), { name: "AbortError" });
  const first = new AbortController();
  const running = engine.once("repeat, fail", {}, { signal: first.signal });
  await assert.rejects(engine.once("assertz(b)", {}, soon()), { name: "AbortError" });
  first.abort(new Error("my reason"));
  await assert.rejects(running, /my reason/);
  assert.equal(await engine.once("current_predicate(b/0)"), null);
});

test("memory and inferences are limited", async () => {
  const engine = await Engine.create({ memoryLimit: 8 << 20, inferenceLimit: 5e6 });
  await engine.consultText("grow(X) :- grow(f(X)), atom(X).");
  await assert.rejects(
    engine.once("grow(a)"),
    (error) => error instanceof LimitExceeded && error.term instanceof Compound,
  );
  await assert.rejects(engine.once("repeat, fail"), { term: "inference_limit_exceeded" });
  assert.deepEqual(await engine.once("X is 1 + 1"), { X: 2 });
});

test("endless recursion meets the memory limit, and not the end of WebAssembly's", async () => {
  const engine = await Engine.create();
  await engine.consultText("deep(X) :- deep(Y), X = Y. long(Xs) :- long([a|Xs]).");
  for (const goal of ["deep(_)", "long([])", "findall(x, repeat, _)"]) {
    await assert.rejects(engine.once(goal), LimitExceeded);
  }
});

test("a program waits for input, after its prompt has been seen", async () => {
  const [log, pieces] = [[], ["foo(", "é).\n", "a line\n", "y\n", null, "z.\n"]];
  const input = () => (log.push("asked"), later(pieces.shift()));
  const engine = await Engine.create({ input, output: (text) => log.push(text) });
  const goal =
    "write('? '), read(T), skip(10), read_line_to_string(user_input, L), get_single_char(K), read(End), read(Z)";
  assert.deepEqual(await engine.once(goal), {
    T: new Compound("foo", ["é"]),
    L: new PrologString("a line"),
    K: 121,
    End: "end_of_file",
    Z: "z",
  });
  assert.deepEqual(log.slice(0, 2), ["? ", "asked"]);
});

test("a directive and [user] wait for input too", async () => {
  const pieces = ["one.\n", "typed(1).\n", "typed(", "2).\n", null];
  const engine = await Engine.create({ input: () => later(pieces.shift()) });
  await engine.consultText(":- read(X), assertz(got(X)).");
  assert.deepEqual(await engine.once("[user], got(X), findall(N, typed(N), Ns), N = 0"), {
    X: "one",
    N: 0,
    Ns: [1, 2],
  });
});

test("input may be one text, and the wait for more is called off with the query", async () => {
  assert.deepEqual(
    await (await Engine.create({ input: "a. b." })).once("read(A), read(B), read(C)"),
    { A: "a", B: "b", C: "end_of_file" },
  );
  let wait;
  const engine = await Engine.create({ input: (signal) => ((wait = signal), never()) });
  await assert.rejects(engine.once("read(_)", {}, soon()), { name: "AbortError" });
  assert.ok(wait.aborted);
});

test("where a query cannot pause, waiting is an error and not a hang", async () => {
  const engine = await Engine.create({ input: never });
  await assert.rejects(
    engine.once("copy_stream_data(user_input, user_output, 5)"),
    /cannot be waited for/,
  );
});

test("what a stream's callback throws ends the query, and reaches the caller", async () => {
  const fail = () => {
    throw new RangeError("full");
  };
  const engine = await Engine.create({ output: fail, input: async () => fail() });
  await assert.rejects(engine.once("repeat, write(x), fail"), RangeError);
  await assert.rejects(engine.once("read(_)"), RangeError);
  assert.ok(await engine.once("true"));
});
