// Decompresses and compiles the engine, while the page's own thread sets up the editor.

import { expose } from "comlink";
import { decompress } from "fzstd";

function unpack(packed: ArrayBuffer): Promise<WebAssembly.Module> {
  return WebAssembly.compile(decompress(new Uint8Array(packed)) as BufferSource);
}

export type Unpack = typeof unpack;
expose(unpack);
