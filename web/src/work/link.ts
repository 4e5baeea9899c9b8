// A program in the fragment of an address, which a browser never sends to a server.
// Version 1 is "#v1=" and then the program's JSON, compressed with zlib, in URL-safe Base64.

import { fromUint8Array, toUint8Array } from "js-base64";
import * as v from "valibot";
import { LINK_BYTES, LINK_ITEMS } from "../limits.ts";
import { sizeInWords } from "../words.ts";
import { type Program, ProgramJson, toJson } from "./program.ts";

class TooLarge extends Error {
  constructor() {
    super(
      `A link can hold ${sizeInWords(LINK_BYTES)}, ${LINK_ITEMS} files and ${LINK_ITEMS} queries, and this program is larger.`,
    );
  }
}

const hasTooMany = (program: Program): boolean => Math.max(program.files.length, program.queries.length) > LINK_ITEMS;

const NoFileIsAFolder = v.custom<Program>((program) => {
  const names = (program as Program).files.map((file) => file.name);
  return !names.some((name) => names.some((other) => other.startsWith(`${name}/`)));
}, "a file has the name of a folder");

export const isLink = (fragment: string): boolean => /^#v\d+=/.test(fragment);

/** The fragment for a program. The files that its queries wrote are left out. */
export async function writeLink(program: Program): Promise<string> {
  const shared = { ...program, files: program.files.filter((file) => !file.written) };
  const json = new Blob([JSON.stringify(toJson(shared))]);
  if (json.size > LINK_BYTES || hasTooMany(shared)) throw new TooLarge();
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  return `#v1=${fromUint8Array(new Uint8Array(packed), true)}`;
}

/** Throws an error whose message is for the user. */
export async function readLink(fragment: string): Promise<Program> {
  if (!fragment.startsWith("#v1="))
    throw new Error("This link was made by a newer version of the playground, and this one cannot read it.");
  try {
    const program = v.parse(ProgramJson, await inflate(toUint8Array(fragment.slice("#v1=".length))));
    if (hasTooMany(program)) throw new TooLarge();
    return v.parse(NoFileIsAFolder, program);
  } catch (error) {
    if (error instanceof TooLarge) throw error;
    const reason = v.isValiError(error)
      ? `It does not hold a program (${error.message}).`
      : "Perhaps only a part of it was copied.";
    throw new Error(`This link is damaged. ${reason}`, { cause: error });
  }
}

async function inflate(packed: Uint8Array): Promise<unknown> {
  // A kilobyte inflates to a megabyte at most. Feeding one at a time means that little is inflated past the limit.
  let offset = 0;
  const source = new ReadableStream<BufferSource>({
    pull(controller) {
      if (offset >= packed.length) controller.close();
      else controller.enqueue(packed.slice(offset, (offset += 1024)));
    },
  });
  const reader = source.pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks: BlobPart[] = [];
  let size = 0;
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    size += read.value.length;
    if (size > LINK_BYTES) {
      await reader.cancel();
      throw new TooLarge();
    }
    chunks.push(read.value);
  }
  return JSON.parse(await new Blob(chunks).text());
}
