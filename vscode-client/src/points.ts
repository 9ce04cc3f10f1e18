// Where an edit moves a point of a text. Nothing here needs the editor, so scripts/units.mjs tests it.

export interface Point {
  line: number;
  character: number;
}

interface Change {
  range: { start: Point; end: Point };
  text: string;
}

const isBefore = (one: Point, other: Point) => one.line < other.line || (one.line === other.line && one.character < other.character);

/** One inside the replaced text goes to its start. */
export function pointAfter(point: Point, { range: { start, end }, text }: Change): Point {
  if (isBefore(point, end)) {
    return isBefore(point, start) ? point : start;
  }
  const lines = text.split(/\r\n?|\n/);
  const newEnd = lines[lines.length - 1].length + (lines.length === 1 ? start.character : 0);
  return {
    line: point.line - (end.line - start.line) + lines.length - 1,
    character: point.line === end.line ? newEnd + point.character - end.character : point.character,
  };
}
