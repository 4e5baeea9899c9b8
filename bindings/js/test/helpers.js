export async function all(iterable) {
  const found = [];
  for await (const item of iterable) found.push(item);
  return found;
}

export async function values(answers, name) {
  return (await all(answers)).map((answer) => answer[name]);
}

/** Resolves after the event loop has had a turn. */
export function later(value) {
  return new Promise((resolve) => setTimeout(resolve, 1, value));
}

/** A signal that only a timer can abort, so the engine must have let the event loop run. */
export function soon() {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), 30);
  return { signal: controller.signal };
}
