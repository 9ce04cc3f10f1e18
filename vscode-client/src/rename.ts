// Renaming a binding on both sides, as one edit.
import * as vscode from "vscode";
import type { Location, WorkspaceEdit } from "vscode-languageclient/node";
import { Cursor } from "./cursor";
import { openWithoutLoss } from "./encodings";
import { plain } from "./messages";
import { Question } from "./question";
import type { ReviewList } from "./review";
import { forEditor } from "./wording";

type Refusal = { refusal: string };
type Answer = Refusal | { edit: WorkspaceEdit; toReview: { location: Location; cause: string }[] };

export async function rename(question: Question, review: ReviewList): Promise<void> {
  const prepared = await question.ask<Refusal | { name: string }>("bindnav/prepareRename");
  if ("refusal" in prepared) {
    return refuse(prepared);
  }
  const newName = await vscode.window.showInputBox({ prompt: "The binding's new name in Python", value: prepared.name });
  if (!newName) {
    return;
  }
  const answer = await answerForOpenFiles(question, newName);
  if ("refusal" in answer) {
    return refuse(answer);
  }
  const edit = await question.convert.asWorkspaceEdit(answer.edit);
  if (!(await vscode.workspace.applyEdit(edit, { isRefactoring: true }))) {
    void vscode.window.showErrorMessage("Not renamed: the editor could not change every file.");
    return;
  }
  const { toReview } = answer;
  await review.show(toReview.map(({ location, cause }) => ({ location: question.location(location), cause })));
  const done = `Renamed in ${edit.size} ${edit.size === 1 ? "file" : "files"}.`;
  if (toReview.length === 0) {
    vscode.window.setStatusBarMessage(done, 6000);
  } else {
    void vscode.window.showInformationMessage(`${done} The side bar lists what may mean it too, and is not changed: ${toReview.length}.`);
  }
}

function refuse({ refusal }: Refusal): void {
  void vscode.window.showWarningMessage(plain(forEditor(`Not renamed: ${refusal}.`)));
}

/** The editor may decode a file otherwise than the server did. So it opens the files, and the server is asked again. */
async function answerForOpenFiles(question: Question, newName: string): Promise<Answer> {
  const word = wordAt(question);
  const first = await question.ask<Answer>("bindnav/rename", { newName });
  if ("refusal" in first) {
    return first;
  }
  for (const address of Object.keys(first.edit.changes ?? {})) {
    const uri = question.convert.asUri(address);
    const file = vscode.workspace.asRelativePath(uri);
    // The server reads a closed notebook from the disk.
    if (uri.scheme === "file" && uri.path.endsWith(".ipynb") && (await vscode.workspace.openTextDocument(uri)).isDirty) {
      return { refusal: `${file} has unsaved changes as text; save it first` };
    }
    if (!(await openWithoutLoss(uri))) {
      return { refusal: `${file} is open in an encoding that would change its bytes; use Reopen with Encoding on it` };
    }
  }
  const again = await Question.at(question.session, new Cursor(question.cursor.editor));
  const hasStayed = again.cursor.position.line === question.cursor.position.line && wordAt(again) === word;
  return hasStayed ? again.ask<Answer>("bindnav/rename", { newName }) : { refusal: "the cursor has left the name" };
}

function wordAt({ document, cursor }: Question): string | undefined {
  const word = document.getWordRangeAtPosition(cursor.position, /\w+/);
  return word && document.getText(word);
}
