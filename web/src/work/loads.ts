// Directives that load files: finding them in a Prolog text without running it, and writing them.

const DIRECTIVE =
  /^[ \t]*[:?]-\s*(?:(?:use_module|ensure_loaded|consult|include|reexport|load_files)\(\s*)?(\[[^\]]*\]|'[^']*'|"[^"]*"|[\w/]+(?=\s*[,)]))/gm;

/** Those of `names` that the file `from`, whose text is `text`, loads. */
export function loadedBy(from: string, text: string, names: string[]): string[] {
  const folder = from.slice(0, from.lastIndexOf("/") + 1);
  const wanted = [...text.matchAll(DIRECTIVE)]
    .flatMap((match) => match[1].replace(/[[\]'"]/g, "").split(","))
    .flatMap((spec) => [folder + spec.trim(), `${folder}${spec.trim()}.pl`]);
  return names.filter((name) => name !== from && wanted.includes(name));
}

export const consultGoal = (name: string): string => `consult('${name.replace(/['\\]/g, "\\$&")}')`;

/** Outside the working directory, so that it is none of the user's files. */
export const LOADER = "/playground.pl";

/** A file that consults the others. They are then one program, and none is warned of for calling what another defines. */
export const loaderOf = (names: string[]): string =>
  names.map((name) => `:- ${consultGoal(`/home/${name}`)}.\n`).join("");
