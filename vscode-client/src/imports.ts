// What a Python file's imports make of a name. Nothing here needs the editor, so scripts/units.mjs tests it.

const IMPORT = /^[ \t]*(?:from +(?<module>[\w.]+) +)?import +(?<names>\([^)]*\)|.*)/gm;
const NAME = /(?<name>[\w.]+)(?: +as +(?<alias>\w+))?/g;

/** `numpy.zeros` for `np.zeros`. It is empty if the first part is not imported. */
export function importedAs(text: string, dotted: string): string {
  const [first, ...rest] = dotted.split(".");
  for (const { groups: statement = {} } of text.matchAll(IMPORT)) {
    for (const { groups: { name, alias } = {} } of statement.names.replace(/#.*/g, "").matchAll(NAME)) {
      if ((alias ?? name.split(".")[0]) === first) {
        return [statement.module, alias ? name : first, ...rest].filter(Boolean).join(".");
      }
    }
  }
  return "";
}
