import { loadedBy } from "../work/loads.ts";
import type { Program } from "../work/program.ts";
import { MENU } from "./menu.ts";

const imported = import.meta.glob<string>(["../../../programs/{,lib/}*.{pl,pro}", "./*.{pl,qa}"], {
  query: "?raw",
  import: "default",
  eager: true,
});
const texts = new Map(Object.entries(imported).map(([path, text]) => [path.replace(/^(.*\/programs|\.)\//, ""), text]));

/** A fresh copy of an example, with the files that it loads. */
export function openExample(first: string): Program {
  const example = Object.values(MENU)
    .flat()
    .find(({ file }) => file === first);
  if (!example) throw new Error(`There is no example called ${first}.`);
  const names = new Set([first]);
  for (const name of names)
    for (const loaded of loadedBy(name, texts.get(name) ?? "", [...texts.keys()])) names.add(loaded);
  if (example.exercise) names.add(example.exercise);
  const files = [...names].map((name) => ({
    name,
    content: texts.get(name) ?? "",
    load: name === first,
    written: false,
  }));
  return { title: example.title, files, query: example.queries[0], queries: [...example.queries] };
}
