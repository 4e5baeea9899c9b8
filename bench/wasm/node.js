// Runs `-g GOAL ... FILE` on either Prolog's WebAssembly build, for ../compare.py.
//
//     node node.js hornbill|swipl -q -g GOAL -t halt [FILE]

import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    goal: { type: "string", short: "g" },
    toplevel: { type: "string", short: "t" },
    quiet: { type: "boolean", short: "q" },
  },
});
const [system, file] = positionals;
const program = file === undefined ? "" : readFileSync(file);

const systems = {
  async hornbill() {
    const { Engine } = await import("../../bindings/js/dist/index.js");
    const engine = await Engine.create({ files: { "row.pl": program } });
    return engine.once(`consult(row), ${values.goal}`);
  },
  async swipl() {
    const { default: SWIPL } = await import("swipl-wasm");
    // -O compiles arithmetic, as it does for the native peer.
    const swipl = await SWIPL({ arguments: ["-q", "-O"] });
    swipl.FS.writeFile("row.pl", program);
    return swipl.prolog.query(`consult(row), ${values.goal}`).once().success;
  },
};

process.exitCode = (await systems[system]()) ? 0 : 1;
