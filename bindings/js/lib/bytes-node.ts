/** How Node reads the WebAssembly. `imports` in `package.json` chooses this file or its twin. */

import { readFile } from "node:fs/promises";

export function bytesAt(url: URL): Promise<BufferSource> {
  return readFile(url);
}
