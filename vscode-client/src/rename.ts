// Renaming a binding on both sides, as one edit.
import * as vscode from "vscode";
import type { Location, WorkspaceEdit } from "vscode-languageclient/node";
import { plain } from "./messages";
import type { Question } from "./question";

type Answer = { refusal: string } | { edit: WorkspaceEdit; toReview: { location: Location; cause: string }[] };

export async function rename(question: Question): Promise<void> {
  const { document, cursor } = question;
  const word = document.getWordRangeAtPosition(cursor.position, /\w+/);
  const newName = await vscode.window.showInputBox({ prompt: "The binding's new name in Python", value: word && document.getText(word) });
  if (!newName) {
    return;
  }
  const answer = await question.ask<Answer>("bindnav/rename", { newName });
  if ("refusal" in answer) {
    void vscode.window.showWarningMessage(plain(`Not renamed: ${answer.refusal}.`));
    return;
  }
  const edit = await question.client.protocol2CodeConverter.asWorkspaceEdit(answer.edit);
  if (!(await vscode.workspace.applyEdit(edit, { isRefactoring: true }))) {
    void vscode.window.showErrorMessage("Not renamed: the editor could not change every file.");
    return;
  }
  const done = `Renamed in ${edit.size} ${edit.size === 1 ? "file" : "files"}.`;
  const places = answer.toReview.map(({ location }) => question.location(location));
  if (places.length === 0) {
    vscode.window.setStatusBarMessage(done, 6000);
  } else if (await vscode.window.showInformationMessage(`${done} Places that may mean it too, and are not changed: ${places.length}.`, "Review")) {
    await vscode.commands.executeCommand("editor.action.showReferences", document.uri, cursor.position, places);
  }
}
