/** What the playground needs beyond the public interface. Nothing here is stable. */

export { useModule } from "../module.js";
export { runFixture } from "./fixture.js";
export type { FixtureOptions, Verdict } from "./fixture.js";
export { Session } from "./session.js";
export type { Outcome, Progress, Reply, SessionOptions } from "./session.js";
export { Workspace } from "./workspace.js";
export type { Colour, Completions, Diagnostic, Documentation, Range } from "./workspace.js";
