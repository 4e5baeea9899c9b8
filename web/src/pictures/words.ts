export function clipped(text: string, most: number): string {
  const characters = Array.from(text);
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}

/** The first few items, and then how many others there are. */
export function firstFew(items: string[], most: number): string[] {
  return items.length > most + 1 ? [...items.slice(0, most), `and ${items.length - most} more`] : items;
}
