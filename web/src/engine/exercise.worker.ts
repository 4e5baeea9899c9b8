// The worker that checks an exercise. Each query blocks it, so the page stops a check by ending the worker.

import { expose } from "comlink";
import { runFixture, useModule, type Verdict } from "hornbill/tooling";
import { ANSWER_CHARACTERS, EXERCISE_SECONDS } from "../limits.ts";

const abridged = (text: string): string =>
  text.length > ANSWER_CHARACTERS ? `${text.slice(0, ANSWER_CHARACTERS)}\n… (the rest is not shown)` : text;

const api = {
  start: useModule,
  async check(
    text: string,
    files: Record<string, string | Uint8Array>,
    report: (verdict: Verdict) => Promise<void> | void,
  ): Promise<void> {
    for await (const verdict of runFixture(text, { files, timeLimit: EXERCISE_SECONDS })) {
      await report({ ...verdict, expected: abridged(verdict.expected), actual: abridged(verdict.actual) });
    }
  },
};

export type ExerciseApi = typeof api;
expose(api);
