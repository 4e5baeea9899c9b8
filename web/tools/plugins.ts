// The two steps that Vite does not have: packing the engine, and telling the service worker what to keep.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { compress, init } from "@bokuweb/zstd-wasm";
import type { Plugin } from "vite";

const ENGINE = createRequire(import.meta.url).resolve("hornbill/hornbill.wasm");

/** Ships the engine compressed. Its name does not end in .zst, which a server might label as an encoding to undo. */
export function packedEngine(): Plugin {
  return {
    name: "packed-engine",
    resolveId: (id) => (id === "virtual:engine" ? `\0${id}` : null),
    async load(id) {
      if (id !== "\0virtual:engine") return null;
      await init();
      const asset = this.emitFile({
        type: "asset",
        name: "engine.bin",
        source: compress(readFileSync(ENGINE), 19),
      });
      return `export default import.meta.ROLLUP_FILE_URL_${asset};`;
    },
    generateBundle: {
      order: "post",
      // The package names its own copy, which the workers never fetch: the page gives them the compiled module.
      handler(_, bundle) {
        for (const name of Object.keys(bundle)) if (name.endsWith(".wasm")) Reflect.deleteProperty(bundle, name);
      },
    },
  };
}

export function serviceWorker(): Plugin {
  return {
    name: "service-worker",
    buildStart() {
      this.emitFile({ type: "chunk", id: join(import.meta.dirname, "../src/service-worker/sw.ts"), fileName: "sw.js" });
    },
    generateBundle: {
      order: "post",
      handler(_, bundle) {
        const { "sw.js": worker, "index.html": page } = bundle;
        if (worker.type !== "chunk" || page.type !== "asset")
          throw new Error("The bundle lacks the page or its service worker.");
        const assets = Object.keys(bundle)
          .filter((name) => name.startsWith("assets/"))
          .sort();
        const version = createHash("sha256").update(assets.join()).update(page.source).digest("hex").slice(0, 12);
        worker.code = `const BUILD = ${JSON.stringify({ version, assets })};\n${worker.code}`;
      },
    },
  };
}
