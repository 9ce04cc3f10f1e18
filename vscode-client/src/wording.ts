// The server's sentences name the flags, keys and commands of the command line. These are the editor's own for them.

export const OTHER_INDEX = "Other Index";
export const OTHER_SOURCE = "Other Source";

const IN_EDITOR: [RegExp, string][] = [
  [/`--index-url`/g, `"${OTHER_INDEX}"`],
  [/`(bindnav fetch )?--from`/g, `"${OTHER_SOURCE}"`],
  [/`bindnav fetch [^`]+`/g, '"Go to Native Implementation"'],
  [/`(bindnav )?explain[^`]*`/g, '"bindnav: Explain"'],
  [/`callers`/g, '"bindnav: Callers"'],
  [/; give one as FILE:LINE:COLUMN/g, "; put the cursor on one of them"],
  [/; name one, or see `bindnav status`/g, ""],
  [/`extra-roots`/g, "`bindnav.extraRoots`"],
  [/`python-environment`/g, "`bindnav.pythonEnvironment`"],
  [/`include` setting/g, "`bindnav.include` setting"],
];

export function forEditor(sentence: string): string {
  return IN_EDITOR.reduce((text, [name, own]) => text.replace(name, own), sentence);
}
