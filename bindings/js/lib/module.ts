/** Finds and compiles the engine's WebAssembly, once for all the engines of a thread. */

import { bytesAt } from "#bytes";

let compiled: Promise<WebAssembly.Module> | undefined;

export function compiledModule(): Promise<WebAssembly.Module> {
  // Bundlers look for just this form of `new URL`, and copy the file.
  compiled ??= bytesAt(new URL("./hornbill.wasm", import.meta.url))
    .then((bytes) => WebAssembly.compile(bytes))
    .catch((error: unknown) => {
      // A download that failed may work the next time.
      compiled = undefined;
      throw error;
    });
  return compiled;
}

/** Has this thread's engines use a module that another has compiled. */
export function useModule(module: WebAssembly.Module): void {
  compiled = Promise.resolve(module);
}
