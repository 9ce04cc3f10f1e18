// The link in a hover that jumps to the native code.
import * as vscode from "vscode";
import { importedAs } from "./imports";

export interface HoverPlace {
  document: string;
  line: number;
  character: number;
}

const JUMP = "bindnav.goToNativeImplementation";

/** Only this text may run a command. The server's holds text from the workspace, and stays untrusted. */
export function jumpLink(document: vscode.TextDocument, { line, character }: vscode.Position): vscode.MarkdownString {
  const place: HoverPlace = { document: document.uri.toString(), line, character };
  const query = encodeURIComponent(JSON.stringify([place])).replaceAll("(", "%28").replaceAll(")", "%29");
  const link = new vscode.MarkdownString(`[Go to Native Implementation](command:${JUMP}?${query})`);
  link.isTrusted = { enabledCommands: [JUMP] };
  return link;
}

/** With no server, only the imports of a file tell that a name comes from one of these native packages. */
export function registerHoverWithoutServer(packages: string[]): vscode.Disposable {
  return vscode.languages.registerHoverProvider("python", {
    provideHover(document, position) {
      const word = document.getWordRangeAtPosition(position);
      const dotted = word && /[\w.]+$/.exec(document.lineAt(word.end).text.slice(0, word.end.character))?.[0];
      const [home, member] = dotted ? importedAs(document.getText(), dotted).split(".") : [];
      return member && packages.includes(home) ? new vscode.Hover(jumpLink(document, position), word) : undefined;
    },
  });
}
