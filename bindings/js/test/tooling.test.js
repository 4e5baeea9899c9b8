// What the playground is built on.

import assert from "node:assert/strict";
import { test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { Session, Workspace, runFixture } from "hornbill/tooling";
import { all, later, soon } from "./helpers.js";

async function prompt(options) {
  let said = "";
  const write = (text) => (said += text);
  const session = await Session.create({ output: write, errorOutput: write, ...options });
  const ask = async (query, options) => {
    said = "";
    for await (const reply of session.ask(query, options))
      said += `<${reply.text ?? reply.outcome}>`;
    return stripVTControlCharacters(said);
  };
  return { session, ask, said: () => stripVTControlCharacters(said) };
}

test("a session answers as the prompt does", async () => {
  const { session, ask } = await prompt();
  assert.equal(await ask('?- member(X, [a, "b"]), write(x).'), 'x<X = a>x<X = "b"><succeeded>');
  assert.equal(await ask("X #> 3 ; fail"), "<X in 4..sup><failed>");
  assert.equal(await ask("halt(2)."), "<halted>");
  assert.match(await ask("foo(."), /^error: .*<raised>$/s);
  assert.match(await ask("lenght([], N)."), /did you mean length\/2.*<raised>$/s);
  assert.match(await ask("repeat, fail.", soon()), /aborted.*<aborted>$/s);
  assert.deepEqual((await all(session.ask("X = [1, a].")))[0].values, { X: [1, "a"] });
  assert.equal(await ask("X = f(X)."), "<X = f(X)><succeeded>");
});

test("a pasted query may be the first to use constraints", async () => {
  const { ask } = await prompt();
  assert.equal(await ask("?- X #= 3 + 4."), "<X = 7><succeeded>");
});

test("a load warns of undefined calls, and a Turbo Prolog program is asked in its dialect", async () => {
  const turbo = "predicates\n  likes(symbol)\nclauses\n  likes(tea).\n";
  const { session, ask, said } = await prompt({ files: { "a.pl": "a :- b.", "old.pro": turbo } });
  assert.equal(await session.load("a.pl"), "succeeded");
  assert.match(said(), /b\/0.*--> a\.pl:1:6/s);
  assert.equal(await session.load("missing.pl"), "raised");
  await session.load("old.pro");
  assert.match(await ask("likes(X)"), /X=tea\n1 Solution/);
});

test("the tracer reads its keys from the input, and output may be coloured", async () => {
  const keys = ["\n", "a\n"];
  const { session, ask } = await prompt({ input: () => later(keys.shift()) });
  assert.match(await ask("trace, atom(a)."), /Call.*atom\(a\) \? creep.*Exit.*abort.*<aborted>$/s);
  assert.ok(await session.once("stream_property(user_output, tty(true))"));
});

test("each improvement of an optimisation is told", async () => {
  const best = new Set();
  const { ask } = await prompt({
    progress: (progress) => progress.best && best.add(progress.best),
  });
  assert.match(await ask("X in 1..3, once(labeling([max(X)], [X]))."), /^<X = 3>/);
  assert.equal([...best].at(-1), "3");
});

test("a fixture gives a verdict on each query", async () => {
  const text =
    "?- consult(p).\r\ntrue.\r\n\r\n?- p(X).\r\nX = 2.\r\n\r\n?- repeat, fail.\r\nfalse.";
  const verdicts = await all(runFixture(text, { files: { "p.pl": "p(1)." }, timeLimit: 1 }));
  assert.deepEqual(
    verdicts.map(({ line, passed, timedOut }) => [line, passed, timedOut]),
    [
      [1, true, false],
      [4, false, false],
      [7, false, true],
    ],
  );
  assert.deepEqual([verdicts[1].expected, verdicts[1].actual], ["X = 2.", "X = 1."]);
  await assert.rejects(all(runFixture("\nfact.")), /line 2/);
});

test("a workspace gives places in UTF-16 units", async () => {
  const workspace = await Workspace.create();
  const text =
    ":- ensure_loaded(other).\nmain :- X = '😀', lenght(X, _), helper, append([], [], _).\n";
  workspace.setText("other.pl", "\nhelper.");
  workspace.setText("main.pl", text);
  const shown = ({ from, to }) => text.slice(from, to);
  const [diagnostic, ...others] = workspace.diagnostics("main.pl");
  assert.deepEqual(others, []);
  assert.match(shown(diagnostic), /^lenght/);
  assert.deepEqual(
    diagnostic.fixes[0].edits.map((it) => [shown(it), it.insert]),
    [["lenght", "length"]],
  );
  assert.equal(workspace.colours("main.pl").find((it) => shown(it) === "helper").colour, "call");
  assert.equal(workspace.hover("main.pl", text.indexOf("append") + 1).home, "library(lists)");
  assert.deepEqual(workspace.definition("main.pl", text.indexOf("helper")), {
    file: "other.pl",
    from: 1,
    to: 7,
  });
  assert.ok(
    workspace
      .complete("main.pl", text.indexOf("helper") + 4)
      .options.some((it) => it.text === "helper"),
  );
});

test("a session is stopped in mid-propagation, and keeps what is loaded", async () => {
  let asksLeft = Infinity;
  const { session, ask } = await prompt({ shouldStop: () => --asksLeft === 0 });
  await session.register("begin", 0, () => Boolean((asksLeft = 2)));
  await session.consultText("kept.");
  assert.match(await ask("X #> Y, Y #> X, begin, X in 0..1000000000000000."), /<aborted>$/);
  assert.equal(await ask("kept."), "<true><succeeded>");
});

test("a session gives no values for a term that is huge as a tree", async () => {
  const { session } = await prompt();
  await session.consultText("tree(0, a) :- !. tree(N, f(T, T)) :- succ(M, N), tree(M, T).");
  const [answer] = await all(session.ask("tree(19, Tree)."));
  assert.deepEqual(Object.keys(answer.values), []);
  assert.equal(answer.text.slice(0, 11), "Tree = f(f(");
});
