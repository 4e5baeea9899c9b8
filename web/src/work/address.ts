// What the fragment of the page's address opens:
//
//   #v1=…          a link              #work=ID    saved work        #new    an empty program
//   #example=FILE  an example          nothing     the latest work, or else the first example

import { FIRST_EXAMPLE } from "../examples/menu.ts";
import { openExample } from "../examples/open.ts";
import { messageOf } from "../words.ts";
import { isLink, readLink } from "./link.ts";
import type { Program } from "./program.ts";
import { listSaved, type Saved } from "./store.ts";

export interface Opened {
  program: Program;
  origin: string;
  record?: { id: string; revision: number };
  /** The user's own version of this link or example. */
  copy?: Saved;
  problem?: string;
}

export const emptyProgram = (): Program => ({ title: "Untitled", files: [], query: "", queries: [] });

export const openedFrom = ({ id, revision, origin, program }: Saved): Opened => ({
  program,
  origin,
  record: { id, revision },
});

async function original(fragment: string): Promise<Program> {
  if (isLink(fragment)) return readLink(fragment);
  if (fragment.startsWith("#example=")) return openExample(fragment.slice("#example=".length));
  if (fragment === "#new")
    return { ...emptyProgram(), files: [{ name: "program.pl", content: "", load: true, written: false }] };
  throw new Error("This link is damaged. The playground does not know what follows the # in it.");
}

/** An address that cannot be opened gives what no address would, and the problem. */
export async function openAddress(fragment: string): Promise<Opened> {
  // Storage that is refused is reported when there is first something to save.
  const { saved, unreadable } = await listSaved().catch(() => ({ saved: [] as Saved[], unreadable: [] }));
  const otherwise = (problem?: string): Opened => ({
    ...(saved.length > 0
      ? openedFrom(saved[0])
      : { program: openExample(FIRST_EXAMPLE), origin: `#example=${FIRST_EXAMPLE}` }),
    problem,
  });
  const unread = (id?: string): string | undefined => {
    const found = unreadable.find((record) => id === undefined || record.id === id);
    return (
      found &&
      `Some saved work ${found.problem}, and cannot be opened. It is kept as it is, and can be downloaded from My work.`
    );
  };

  if (fragment === "") return otherwise(unread());
  if (fragment.startsWith("#work=")) {
    const id = fragment.slice("#work=".length);
    const found = saved.find((record) => record.id === id);
    return found
      ? openedFrom(found)
      : otherwise(
          unread(id) ??
            "This address names work that is not saved in this browser. To send a program to someone, use Share.",
        );
  }
  try {
    const origin = fragment === "#new" ? "" : fragment;
    return { program: await original(fragment), origin, copy: saved.find((record) => record.origin === fragment) };
  } catch (error) {
    return otherwise(messageOf(error));
  }
}
