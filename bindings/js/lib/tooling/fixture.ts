/** Runs a `.qa` text as `hornbill test` does. */

import { nextTurn } from "../clock.js";
import { filesOf } from "../files.js";
import { Instance } from "../instance.js";
import { limitsOf } from "../options.js";
import type { EngineOptions } from "../options.js";

export interface FixtureOptions extends Pick<EngineOptions, "files" | "memoryLimit" | "timeLimit"> {
  /** The working directory. */
  folder?: string;
}

export interface Verdict {
  line: number;
  query: string;
  passed: boolean;
  expected: string;
  actual: string;
  timedOut: boolean;
}

/** Each query holds up the thread until it ends, for up to a minute unless `timeLimit` is given. */
export async function* runFixture(
  text: string,
  { folder = "/home", ...options }: FixtureOptions = {},
): AsyncGenerator<Verdict, void, undefined> {
  const instance = await Instance.create();
  filesOf(instance, options.files);
  instance.request({ to: "new fixture", text, folder, ...limitsOf({ timeLimit: 60, ...options }) });
  for (let verdict; (verdict = instance.request({ to: "fixture" }) as Verdict | null);) {
    yield verdict;
    await nextTurn();
  }
}
