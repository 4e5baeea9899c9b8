// Downloads and compiles the engine, once for all the workers.
//
// The build compresses it, and it is inflated here. So the download is small, and compiles as it
// arrives, even from a server that compresses nothing and does not know WebAssembly's media type.

import address from "virtual:engine";

export interface Download {
  module: WebAssembly.Module;
  /** The file as it came, for the offline copy. */
  file: Response;
}

export const engineAddress = address;
let downloading: Promise<Download> | undefined;

async function download(): Promise<Download> {
  const response = await fetch(address);
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
  const file = response.clone();
  const inflated = response.body.pipeThrough(new DecompressionStream("gzip"));
  const module = await WebAssembly.compileStreaming(
    new Response(inflated, { headers: { "content-type": "application/wasm" } }),
  );
  return { module, file };
}

/** After a failure, the next call tries again. */
export function downloadEngine(): Promise<Download> {
  downloading ??= download().catch((error: unknown) => {
    downloading = undefined;
    throw error;
  });
  return downloading;
}
