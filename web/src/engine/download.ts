// Downloads and compiles the engine, once for all the workers.
//
// The build compresses it with Zstandard, which makes it a quarter smaller than gzip does. So the download is
// small even from a server that compresses nothing, and the server need not know WebAssembly's media type.

import { wrap } from "comlink";
import address from "virtual:engine";
import type { Unpack } from "./unpack.worker.ts";

export interface Download {
  module: WebAssembly.Module;
  /** The file as it came, for the offline copy. */
  packed: ArrayBuffer;
}

export const engineAddress = address;
let downloading: Promise<Download> | undefined;

async function fetchPacked(): Promise<ArrayBuffer> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.arrayBuffer();
}

async function download(): Promise<Download> {
  const worker = new Worker(new URL("./unpack.worker.ts", import.meta.url), { type: "module", name: "unpack" });
  const failure = new Promise<never>((_, reject) => {
    worker.onerror = () => reject(new Error("a script could not be loaded"));
  });
  const unpacked = fetchPacked().then(async (packed) => ({ packed, module: await wrap<Unpack>(worker)(packed) }));
  return Promise.race([unpacked, failure]).finally(() => worker.terminate());
}

/** After a failure, the next call tries again. */
export function downloadEngine(): Promise<Download> {
  downloading ??= download().catch((error: unknown) => {
    downloading = undefined;
    throw error;
  });
  return downloading;
}
