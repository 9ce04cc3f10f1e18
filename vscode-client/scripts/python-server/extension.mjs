// Stands for the user's own Python language server in the tests.
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

export async function activate() {
  await new LanguageClient("jedi", { command: "jedi-language-server" }, { documentSelector: [{ language: "python" }] }).start();
  Object.assign(vscode.window.createStatusBarItem(), { text: "jedi is running" }).show();
}
