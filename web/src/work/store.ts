// Saved work, in IndexedDB: one record for each program, under a random key.
//
// Invariant: a record is replaced only by a tab that has seen its latest revision. The test and the
// write are one transaction, so two tabs cannot both pass it. A record that this version cannot read
// never passes.

import { createStore, del, entries, update } from "idb-keyval";
import * as v from "valibot";
import { FILE_BYTES } from "../limits.ts";
import { type Program, ProgramJson, toJson } from "./program.ts";

const VERSION = 1;
const Header = v.object({
  version: v.literal(VERSION),
  revision: v.number(),
  saved: v.number(),
  origin: v.optional(v.string(), ""),
});
const RecordJson = v.object({ ...Header.entries, program: ProgramJson });
const store = createStore("hornbill", "work");

export interface Saved {
  id: string;
  /** Counts the changes to the files. */
  revision: number;
  /** When it was saved, in milliseconds since 1970. */
  saved: number;
  /** The fragment of the link or example that it began as, or "". */
  origin: string;
  program: Program;
}

export interface Unreadable {
  id: string;
  problem: string;
  record: unknown;
}

/** Another tab has changed the record. */
export class Conflict extends Error {}

/** Everything that is saved, the latest first. */
export async function listSaved(): Promise<{ saved: Saved[]; unreadable: Unreadable[] }> {
  const saved: Saved[] = [];
  const unreadable: Unreadable[] = [];
  for (const [id, record] of await entries<string, unknown>(store)) {
    const read = v.safeParse(RecordJson, record);
    const isNewer = v.is(v.object({ version: v.pipe(v.number(), v.gtValue(VERSION)) }), record);
    if (read.success) saved.push({ id, ...read.output });
    else
      unreadable.push({
        id,
        record,
        problem: isNewer ? "was saved by a newer version of the playground" : "is damaged",
      });
  }
  return { saved: saved.sort((one, other) => other.saved - one.saved), unreadable };
}

/** Writes the record, if what is there has the revision `seen`. */
export async function save({ id, revision, origin, program }: Omit<Saved, "saved">, seen: number): Promise<void> {
  const files = program.files.filter((file) => !file.written || file.content.length <= FILE_BYTES);
  const record = { version: VERSION, revision, saved: Date.now(), origin, program: toJson({ ...program, files }) };
  await update<unknown>(
    id,
    (old) => {
      if (old !== undefined && !(v.is(Header, old) && old.revision === seen)) throw new Conflict();
      return record;
    },
    store,
  );
}

export async function forget(id: string): Promise<void> {
  await del(id, store);
}
