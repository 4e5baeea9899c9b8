// A program with its files and queries, and its form in JSON, which links and saved work share.
// That form is public (docs/playground.md): a later release may add members, but must read these.

import { fromUint8Array, toUint8Array } from "js-base64";
import * as v from "valibot";
import { FILE_BYTES } from "../limits.ts";

export interface SourceFile {
  /** A path from the engine's working directory, with "/" between folders. */
  name: string;
  /** Bytes if it is not text that the editor can show. */
  content: string | Uint8Array;
  /** Whether it is consulted before a query. The others are there to be loaded or read by the program. */
  load: boolean;
  /** Whether a query wrote it, and the user has not changed it since. */
  written: boolean;
}

export interface Program {
  title: string;
  files: SourceFile[];
  /** What the prompt holds. */
  query: string;
  /** Queries to click. */
  queries: string[];
}

export const isProlog = (name: string): boolean => /\.(pl|plt|pro|prolog)$/i.test(name);
export const isExercise = (name: string): boolean => /\.qa$/i.test(name);
export const withNewlines = (text: string): string => text.replace(/\r\n?/g, "\n");
export const sizeOf = ({ content }: SourceFile): number =>
  typeof content === "string" ? new Blob([content]).size : content.length;
export const contentsOf = (program: Program): Record<string, string | Uint8Array> =>
  Object.fromEntries(program.files.map((file) => [file.name, file.content]));

export function isPath(name: string): boolean {
  return name.split("/").every((part) => part !== "" && part !== "." && part !== "..");
}

/** The text of a file, without its byte-order mark, or its bytes if it is not UTF-8 text or is too large to edit. */
export function textOrBytes(bytes: Uint8Array, options: { ignoreBOM?: boolean } = {}): string | Uint8Array {
  if (bytes.length > FILE_BYTES || bytes.includes(0)) return bytes;
  try {
    return new TextDecoder("utf-8", { fatal: true, ...options }).decode(bytes);
  } catch {
    return bytes;
  }
}

const fileMembers = {
  name: v.pipe(v.string(), v.check(isPath, "a file's name is not a relative path")),
  load: v.optional(v.boolean(), false),
  written: v.optional(v.boolean(), false),
};

const FileJson = v.pipe(
  v.union([
    v.object({ ...fileMembers, text: v.string() }),
    v.object({ ...fileMembers, base64: v.pipe(v.string(), v.base64()) }),
  ]),
  v.transform((file): SourceFile => {
    const { name, load, written } = file;
    return { name, load, written, content: "text" in file ? file.text : toUint8Array(file.base64) };
  }),
);

export const ProgramJson = v.object({
  title: v.optional(v.string(), "Untitled"),
  files: v.pipe(
    v.array(FileJson),
    v.check((files) => new Set(files.map((file) => file.name)).size === files.length, "two files have the same name"),
  ),
  query: v.optional(v.string(), ""),
  queries: v.optional(v.array(v.string()), () => []),
});

export function toJson({ title, files, query, queries }: Program): v.InferInput<typeof ProgramJson> {
  return {
    title,
    files: files.map(({ name, content, load, written }) => ({
      name,
      ...(typeof content === "string" ? { text: content } : { base64: fromUint8Array(content) }),
      ...(load && { load }),
      ...(written && { written }),
    })),
    query,
    queries,
  };
}
