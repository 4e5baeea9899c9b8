// Which files a Prolog text loads, judged by its directives without running them.

const DIRECTIVE =
  /^\s*[:?]-\s*(?:(?:use_module|ensure_loaded|consult|include|reexport|load_files)\(\s*)?(\[[^\]]*\]|'[^']*'|"[^"]*"|[\w/]+(?=\s*[,)]))/gm;

/** Those of `names` that the file `from`, whose text is `text`, loads. */
export function loadedBy(from: string, text: string, names: string[]): string[] {
  const folder = from.slice(0, from.lastIndexOf("/") + 1);
  const wanted = [...text.matchAll(DIRECTIVE)]
    .flatMap((match) => match[1].replace(/[[\]'"]/g, "").split(","))
    .flatMap((spec) => [folder + spec.trim(), `${folder}${spec.trim()}.pl`]);
  return names.filter((name) => name !== from && wanted.includes(name));
}
