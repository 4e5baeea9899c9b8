// Reads what why/1 writes: sentences, each with indented lines of evidence, in which "file:line" names a place.

export type Piece = string | { place: string };

export interface Paragraph {
  sentence: Piece[];
  evidence: Piece[][];
}

// A file's name may have spaces, so a place is known by what comes before it: the indent, "at", or a bracket.
const PLACE = /(?<=^|^at | at | {2}\()(?!at )((?:(?! at | {2})[^:])+?\.\w+:\d+)(?=[:),. ]|$)/;

function pieces(line: string): Piece[] {
  return line
    .split(PLACE)
    .map((part, index) => (index % 2 === 1 ? { place: part } : part))
    .filter((piece) => piece !== "");
}

export function readExplanation(text: string): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  for (const line of text.split("\n").filter((line) => line.trim() !== "")) {
    const last = paragraphs.at(-1);
    if (last && line.startsWith(" ")) last.evidence.push(pieces(line.trim()));
    else paragraphs.push({ sentence: pieces(line), evidence: [] });
  }
  return paragraphs;
}
