/** An engine's files, which are in its memory. */

import type { Instance } from "./instance.js";
import { expectRecord } from "./options.js";

export type FileContent = string | Uint8Array;

export interface FileEntry {
  /** From the folder that was listed. */
  path: string;
  /** In bytes. */
  size: number;
  /** A number that changes when the content does. */
  version: number;
}

/** A relative path starts at the engine's working directory, which is `/home` at first. */
export interface Files {
  /** Makes or replaces a file, with the folders above it. Text is stored as UTF-8. */
  write(path: string, content: FileContent): void;
  read(path: string): Uint8Array;
  readText(path: string): string;
  remove(path: string): void;
  /** Every file under a folder, at any depth. */
  list(folder?: string): FileEntry[];
}

export function expectText(value: unknown, what: string): string {
  if (typeof value !== "string") throw new TypeError(`${what} must be a string`);
  return value;
}

export function filesOf(instance: Instance, initial: Record<string, FileContent> = {}): Files {
  const request = (task: string, path: string, content?: Uint8Array): unknown =>
    instance.request({ to: "files", do: task, path: expectText(path, "a path") }, content);
  const files: Files = {
    write(path, content) {
      const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
      if (!(bytes instanceof Uint8Array)) {
        throw new TypeError("a file's content must be a string or a Uint8Array");
      }
      request("write", path, bytes);
    },
    read(path) {
      request("read", path);
      return instance.takeContent();
    },
    readText: (path) => new TextDecoder().decode(files.read(path)),
    remove(path) {
      request("remove", path);
    },
    list: (folder = "/home") => request("list", folder) as FileEntry[],
  };
  expectRecord(initial, "files");
  for (const [path, content] of Object.entries(initial)) files.write(path, content);
  return files;
}
