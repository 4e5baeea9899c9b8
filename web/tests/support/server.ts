// A web server as plain as any that a course might use: no compression, no caching headers, and no
// idea what WebAssembly is. It serves from a sub-path, so that an absolute address in the site fails.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

const SUB_PATH = "/courses/logic/play/";
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};
export const DIST = join(import.meta.dirname, "../../dist");

export interface Site {
  url: string;
  /** Each file sent so far, by its path in the site. */
  sent: { path: string; body: Buffer }[];
  /** Files to serve in place of the folder's. Null takes a file away. */
  overrides: Map<string, string | null>;
  close(): Promise<void>;
}

export async function serve(folder = DIST): Promise<Site> {
  const sent: Site["sent"] = [];
  const overrides: Site["overrides"] = new Map();

  async function find(address: string): Promise<{ path: string; body: Buffer }> {
    const { pathname } = new URL(address, "http://localhost");
    const path = pathname.slice(SUB_PATH.length) || "index.html";
    const override = overrides.get(path);
    if (!pathname.startsWith(SUB_PATH) || override === null) throw new Error("not found");
    return { path, body: override === undefined ? await readFile(join(folder, path)) : Buffer.from(override) };
  }

  const server = createServer((request, response) => {
    find(request.url ?? "").then(
      (file) => {
        sent.push(file);
        response
          .writeHead(200, { "content-type": TYPES[extname(file.path)] ?? "application/octet-stream" })
          .end(file.body);
      },
      () => response.writeHead(404, { "content-type": "text/html" }).end("Not found"),
    );
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${SUB_PATH}`,
    sent,
    overrides,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
