import type { Worker } from "playwright-core";
import { expect, test } from "vitest";
import { Playground } from "./support/playground.ts";

test("the first screen is the cryptarithm, ready to run", async () => {
  const user = await Playground.open();
  expect(await user.source()).toContain("puzzle1(Puzzle) :-");
  expect(await user.query.inputValue()).toBe("puzzle1([S,E,N,D]+[M,O,R,E]=[M,O,N,E,Y]).");
  await user.press("Run");
  await user.shows("Solution: [9,5,6,7]+[1,0,8,5]=[1,0,6,5,2]");
  await user.shows("S = 9,\nE = 5,");
});

test("answers come one at a time, or all at once, and queries are remembered", async () => {
  const user = await Playground.withProgram("");
  expect(await user.ask("member(X, [a, b, c, d, e]).")).toBe("X = a ;");
  await user.query.press(";");
  await expect.poll(() => user.latest()).toBe("X = a ;\nX = b ;");
  await user.until("more");
  await user.press("Next");
  await expect.poll(() => user.latest()).toBe("X = a ;\nX = b ;\nX = c ;");
  await user.until("more");
  await user.press("All");
  await user.until("idle");
  expect(await user.latest()).toBe("X = a ;\nX = b ;\nX = c ;\nX = d ;\nX = e.");

  expect(await user.ask("between(1, inf, N)")).toBe("N = 1 ;");
  expect(await user.ask("?- 1 = 2.")).toBe("false.");
  expect(await user.ask("X #> 3, X #< 6.")).toBe("X in 4..5.");
  expect(await user.ask("halt.")).toContain("called halt");

  await user.reload();
  for (const earlier of ["halt.", "X #> 3, X #< 6.", "1 = 2."]) {
    await user.query.press("ArrowUp");
    expect(await user.query.inputValue()).toBe(earlier);
  }
  await user.press("Later query");
  expect(await user.query.inputValue()).toBe("X #> 3, X #< 6.");
});

test("a query sees the editor's text, and asserted facts last until that changes", async () => {
  const user = await Playground.withProgram(":- dynamic seen/1.\ncolour(red).\nloop :- loop.\n");
  await user.ask("assertz(seen(it)).");
  await user.start("writeln(looping), loop.");
  await expect.poll(() => user.latest()).toBe("looping");
  await user.press("Stop");
  await user.until("idle");
  expect(await user.ask("seen(X), colour(C).")).toBe("X = it,\nC = red.");

  await user.edit(":- dynamic seen/1.\ncolour(blue).\n");
  expect(await user.ask("colour(C), \\+ seen(_), \\+ current_predicate(loop/0), assertz(seen(again)).")).toBe(
    "C = blue.",
  );
  await user.press("Reset");
  expect(await user.ask("seen(X).")).toBe("false.");

  await user.edit(":- writeln(loading), repeat, fail.\n");
  await user.start("true.");
  await user.shows("loading");
  await user.editor.press("Escape");
  await user.shows("Stopped while loading.");
});

test("Stop reaches one long step, and keeps what is loaded", async () => {
  const user = await Playground.withProgram(":- use_module(library(clpfd)).\n:- dynamic seen/1.\n");
  await user.ask("assertz(seen(it)).");
  await user.start("X #> Y, Y #> X, X in 0..1000000000000000.");
  // The step must have begun, and the page cannot see that.
  await new Promise((resolve) => setTimeout(resolve, 2000));
  await user.press("Stop");
  await user.until("idle");
  expect(await user.ask("seen(X).")).toBe("X = it.");
});

test("floods are thinned, say so, and can be stopped", async () => {
  const user = await Playground.withProgram("");
  const size = (): Promise<number> => user.transcript.evaluate((view) => view.textContent.length);
  const stopAfterDropping = async (): Promise<void> => {
    await expect.poll(() => user.latest()).toContain("characters dropped");
    await user.press("Stop");
    await user.until("idle");
    expect(await size()).toBeLessThan(500_000);
    expect(await user.latest()).not.toContain("restarted");
    await user.press("Reset");
  };
  await user.start("repeat, write(x), fail.");
  await stopAfterDropping();
  await user.ask("between(1, inf, N).");
  await user.press("All");
  await stopAfterDropping();

  const lines = await user.ask("forall(between(1, 200000, N), writeln(N)).");
  expect(lines).toMatch(/^1\n2\n3\n[^]*dropped[^]*\n199999\n200000\ntrue\.$/);
  expect(await user.ask("forall(between(1, 3000, N), writeln(N)).")).not.toContain("dropped");
  await user.ask("forall(between(1, 200000, N), writeln(N)).");
  await user.shows("Earlier output was dropped");
  expect((await user.ask("numlist(1, 100000, List).")).length).toBeLessThan(30_000);
});

test("an engine that crashes or will not stop is replaced, and the work is still there", async () => {
  const user = await Playground.withProgram("");
  await user.edit("colour(red).\n");
  await user.ask("true.");
  const session = (): Worker => {
    const workers = user.page.workers().filter((worker) => worker.url().includes("session"));
    expect(workers).toHaveLength(1);
    return workers[0];
  };

  await user.start("writeln(running), repeat, fail.");
  await user.shows("running");
  await session().evaluate(() => void setTimeout(() => new WebAssembly.Module(new Uint8Array(1))));
  await user.shows("The engine crashed");
  expect(await user.ask("colour(C).")).toBe("C = red.");

  // A worker that is this busy hears nothing, as in one long call of a built-in.
  await user.ask("read(X).");
  await session().evaluate(
    () =>
      void setTimeout(() => {
        for (;;);
      }),
  );
  await user.press("Stop");
  await user.shows("The engine did not stop, so it was restarted.");
  expect(await user.ask("colour(C).")).toBe("C = red.");
  expect(await user.source()).toBe("colour(red).\n");
});

test("a program reads its input from the page", async () => {
  const user = await Playground.withProgram("");
  const input = user.page.getByRole("textbox", { name: "Input" });
  const type = async (line: string): Promise<void> => {
    await user.until("input");
    await input.fill(line);
    await input.press("Enter");
  };
  expect(await user.ask("write('Name? '), read(X), read(Y).")).toBe("Name? ");
  await type("likes(zoë,");
  await type("tea).");
  await user.until("input");
  await user.press("End of input");
  await user.shows("X = likes(zoë, tea),\nY = end_of_file.");
  await user.shows("Name? likes(zoë,\n");

  await user.ask("read(X).");
  await user.press("Stop");
  await user.until("idle");
  expect(await input.isVisible()).toBe(false);
  await user.ask("read(X).");
  await type("again.");
  await user.shows("X = again.");

  await user.ask("read(X), read(Y).");
  await input.evaluate((field) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "one.\r\ntwo.\r\n");
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
  });
  await user.shows("X = one,\nY = two.");

  expect(await user.ask("trace, atom(a).")).toContain("Call:");
  await type("");
  await user.shows("Exit:");
});

test("what a program prints stays text, but for its colours", async () => {
  const markup = "<img src=x onerror=alert(1)><script>alert(2)</script>&amp;";
  const user = await Playground.withProgram("");
  expect(await user.ask(`X = '${markup}', writeln(X), print_message(warning, format("~w", [X])).`)).toBe(
    `${markup}\nwarning: ${markup}\nX = '${markup}'.`,
  );
  expect(await user.transcript.locator("img, script").count()).toBe(0);
  expect(await user.ask('ansi_format([bold, fg(green)], "go", []), nl.')).toBe("go\ntrue.");
  expect(await user.transcript.locator(".ansi-green.ansi-bold").last().textContent()).toBe("go");
});

test("loading that ends early says so, and a picture does not hide its messages", async () => {
  const user = await Playground.withProgram("p(1).\n:- halt.\np(2).\n");
  expect(await user.ask("findall(X, p(X), Xs).")).toBe(
    "The program called halt, which ended the loading there.\nXs = [1].",
  );
  await user.edit("p(1).\np(2) :- .\n");
  await user.press("Search tree");
  await user.press("Show them");
  await user.transcript.getByText("syntax error").waitFor();
});

test("what one query leaves unread does not reach the next, and a picture's question is shown", async () => {
  const user = await Playground.withProgram("ask(X) :- write('Age? '), read(X).\n");
  const input = user.page.getByRole("textbox", { name: "Input" });
  const type = async (line: string): Promise<void> => {
    await input.fill(line);
    await input.press("Enter");
    await user.until("idle");
  };
  await user.ask("ask(X).");
  await type("7. left over");
  expect(await user.ask("read_line_to_string(user_input, Line).")).toBe("");
  await type("fresh");
  await user.shows('Line = "fresh".');

  await user.press("Reset");
  await user.query.fill("ask(X).");
  await user.press("Why");
  await user.transcript.getByText("Age?").waitFor();
  await type("8.");
  await user.page.locator("#picture").getByText("X = 8").waitFor();
  expect(await user.transcript.isVisible()).toBe(false);
});
