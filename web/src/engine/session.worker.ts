// The worker that runs queries. It holds one session, which loads one edition of one program.
// A call that throws means that the engine is broken: what goes wrong in a program is an outcome.

import { expose, type Remote } from "comlink";
import { PrologError, PrologString } from "hornbill";
import { type Outcome, type Progress, Session, useModule } from "hornbill/tooling";
import { ANSWER_CHARACTERS, WRITTEN_BYTES, WRITTEN_FILES } from "../limits.ts";
import { findBoards } from "../pictures/boards/find.ts";
import { counted } from "../words.ts";
import { LOADER, loaderOf } from "../work/loads.ts";
import { textOrBytes } from "../work/program.ts";
import { Outbox, type Piece } from "./outbox.ts";
import type { Choice, Cost, Drawn, FileChanges, Loading, Page, Shown } from "./protocol.ts";
import { watchStopSign } from "./stop-sign.ts";

const COSTS_PER_BATCH = 100;
/** A slice that has lasted this many milliseconds is taken for one long step. */
const LONG_STEP = 50;

let session: Session;
let page: Remote<Page>;
let controller = new AbortController();
const outbox = new Outbox();
/** The version of each file that the page has. */
let versions = new Map<string, number>();
let timer: ReturnType<typeof setTimeout> | undefined;
let began = 0;
let progress: Progress | undefined;
let costs: Cost[] = [];
/** What a picture's goal has written, while one runs. */
let captured: string | undefined;
/** How much of that the page has been shown, as the question to which the goal reads an answer. */
let capturedShown = 0;
/** Whether the engine may hold input that it has not read, and whether that is being thrown away. */
let typed: "none" | "held" | "discarding" = "none";
let supported = false;
let hadMessages = false;
let sliceEnded = 0;
let isSignRaised = (): boolean => false;

function shown(piece: Piece): Shown {
  if (piece.kind !== "answer") return piece;
  return { kind: "answer", text: piece.text, more: piece.more, boards: findBoards(piece.values) };
}

function send(): Promise<void> {
  clearTimeout(timer);
  timer = undefined;
  const batch = { shown: outbox.take().map(shown), costs, progress };
  costs = [];
  return page.show(batch);
}

function sendSoon(): void {
  timer ??= setTimeout(() => void send(), outbox.flooded ? 500 : 50);
}

function write(kind: "output" | "message", text: string): void {
  if (captured !== undefined && kind === "output") {
    if (captured.length < ANSWER_CHARACTERS) captured = abridged(captured + text);
    return;
  }
  hadMessages ||= kind === "message";
  outbox.write(kind, text);
  sendSoon();
}

function abridged(text: string): string {
  const excess = text.length - ANSWER_CHARACTERS;
  return excess > 0 ? `${text.slice(0, ANSWER_CHARACTERS)} … (${counted(excess, "more character")} not shown)` : text;
}

function noteProgress(latest: Progress): void {
  if (latest.best !== undefined && (latest.best !== progress?.best || latest.bound !== progress.bound)) {
    if (costs.length === COSTS_PER_BATCH) costs.pop();
    costs.push({ seconds: (performance.now() - began) / 1000, best: latest.best, bound: latest.bound });
  }
  progress = latest;
  sliceEnded = performance.now();
  sendSoon();
}

function takeFileChanges(): FileChanges {
  const files = session.files.list();
  const known = versions;
  versions = new Map(files.map(({ path, version }) => [path, version]));
  const changes: FileChanges = {
    written: [],
    removed: [...known.keys()].filter((path) => !versions.has(path)),
    leftOut: 0,
  };
  let room = WRITTEN_BYTES;
  for (const { path, size } of files.filter(({ path, version }) => known.get(path) !== version)) {
    if (size > room || changes.written.length === WRITTEN_FILES) {
      changes.leftOut++;
      continue;
    }
    room -= size;
    changes.written.push({ name: path, content: textOrBytes(session.files.read(path), { ignoreBOM: true }) });
  }
  return changes;
}

/** Brings the page up to date, before it is the user's turn. */
async function catchUp(): Promise<void> {
  await send();
  outbox.renew();
  const changes = takeFileChanges();
  if (changes.written.length + changes.removed.length + changes.leftOut > 0) await page.filesChanged(changes);
}

async function read(signal: AbortSignal): Promise<string | null> {
  if (typed === "discarding") return null;
  typed = "held";
  if (captured !== undefined) {
    outbox.write("output", captured.slice(capturedShown));
    capturedShown = captured.length;
  }
  await catchUp();
  return signal.aborted ? null : page.read();
}

/** read/1 leaves the end of its line unread. The next query would take that for an empty line, and not wait. */
async function discardTyped(): Promise<void> {
  if (typed === "none") return;
  typed = "discarding";
  try {
    await session.once("system:read_string(user_input, _, _)");
  } catch (error) {
    // The program has closed or changed the stream, and what it holds is then the program's affair.
    if (!(error instanceof PrologError)) throw error;
  }
  typed = "none";
}

/** Looking at the sign is slow, and a message is heard between slices anyway. */
function shouldStop(): boolean {
  if (performance.now() - sliceEnded > LONG_STEP && isSignRaised()) controller.abort();
  return controller.signal.aborted;
}

async function run<Result>(job: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  controller = new AbortController();
  await discardTyped();
  began = performance.now();
  progress = undefined;
  const result = await job(controller.signal);
  await catchUp();
  return result;
}

async function ask(query: string, signal: AbortSignal): Promise<Outcome> {
  let choice: Choice = "next";
  let rested = performance.now();
  for await (const reply of session.ask(query, { signal })) {
    if (reply.kind === "end") return reply.outcome;
    outbox.add({ ...reply, text: abridged(reply.text) });
    sendSoon();
    if (reply.more && choice === "next") {
      await catchUp();
      choice = await page.choose();
      if (choice === "stop") break;
    } else if (performance.now() - rested > 50) {
      // Answers that each come within one slice would otherwise never let this worker hear Stop.
      await new Promise((resolve) => setTimeout(resolve));
      rested = performance.now();
    }
  }
  return "succeeded";
}

async function draw(support: string, goal: string, text: Record<string, string>, signal: AbortSignal): Promise<Drawn> {
  captured = "";
  capturedShown = 0;
  try {
    if (!supported) await session.consultText(support, { name: "/pictures.pl", signal });
    supported = true;
    const bindings = Object.fromEntries(Object.entries(text).map(([name, value]) => [name, new PrologString(value)]));
    const json = (await session.once(goal, bindings, { signal }))?.Json;
    return json instanceof PrologString
      ? { json: JSON.parse(json.text), output: captured }
      : { error: "The goal failed." };
  } catch (error) {
    if (signal.aborted) return { error: "Stopped." };
    if (error instanceof PrologError) return { error: abridged(error.message) };
    throw error;
  } finally {
    captured = undefined;
  }
}

const api = {
  async start(module: WebAssembly.Module): Promise<void> {
    useModule(module);
    session = await Session.create({
      input: read,
      output: (text) => write("output", text),
      errorOutput: (text) => write("message", text),
      progress: noteProgress,
      shouldStop,
    });
  },

  /** Gives the session its files, and consults some of them. */
  load(listener: Page, files: Record<string, string | Uint8Array>, names: string[]): Promise<Loading> {
    page = listener as unknown as Remote<Page>;
    for (const [name, content] of Object.entries(files)) session.files.write(name, content);
    versions = new Map(session.files.list().map(({ path, version }) => [path, version]));
    session.files.write(LOADER, loaderOf(names));
    // A lone file needs no loader, which source_file/1 would list.
    const main = names.length === 1 ? names[0] : LOADER;
    return run(async (signal) => ({ outcome: await session.load(main, { signal }), hadMessages }));
  },

  ask: (query: string): Promise<Outcome> => run((signal) => ask(query, signal)),
  draw: (support: string, goal: string, text: Record<string, string>): Promise<Drawn> =>
    run((signal) => draw(support, goal, text, signal)),
  watch(sign: string): void {
    isSignRaised = watchStopSign(sign);
  },
  stop: (): void => controller.abort(),
};

export type SessionApi = typeof api;
expose(api);
