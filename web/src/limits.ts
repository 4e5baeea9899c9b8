// The limits that docs/playground.md states.

export const MEGABYTE = 1_000_000;

/** The most that a link may inflate to. */
export const LINK_BYTES = 2 * MEGABYTE;
/** The most files, and queries to click, that a link may hold. */
export const LINK_ITEMS = 200;
/** The largest file that can be dropped in, edited or saved. A larger one that a program writes can still be downloaded. */
export const FILE_BYTES = 5 * MEGABYTE;
/** How many of the files that one query writes are brought to the page, and how much in all. */
export const WRITTEN_FILES = 1000;
export const WRITTEN_BYTES = 200 * MEGABYTE;
/** An answer is cut short after this many characters. */
export const ANSWER_CHARACTERS = 20_000;
/** How long the engine has to obey Stop, before it is replaced. */
export const STOP_SECONDS = 3;
/** How long each query of an exercise may run. */
export const EXERCISE_SECONDS = 10;
export const HISTORY_QUERIES = 200;
