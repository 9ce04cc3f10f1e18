// An explanation, in a hover at the cursor. A notification would show only its first line.
import * as vscode from "vscode";
import type { Question } from "./question";
import { asMarkdown } from "./markdown";
import { forEditor } from "./wording";

const UNREAD = "bindnav reads Python, Cython, C, C++, CUDA, Rust, Fortran and SWIG, in files, notebooks and untitled documents.";

export async function showExplanation(question: Question, more: object = {}): Promise<void> {
  const sentences = await question.ask<string[]>("bindnav/explain", more);
  const { document, cursor } = question;
  const text = new vscode.MarkdownString(["**bindnav**", ...(sentences.length > 0 ? sentences : [UNREAD]).map(forEditor).map(asMarkdown)].join("\n\n"));
  const range = document.getWordRangeAtPosition(cursor.position) ?? new vscode.Range(cursor.position, cursor.position);
  // The provider that was registered last stands first in the hover.
  const provider = vscode.languages.registerHoverProvider(document.languageId, {
    provideHover: (asked, position) => (asked === document && range.contains(position) ? new vscode.Hover(text, range) : undefined),
  });
  cursor.left.onCancellationRequested(() => provider.dispose());
  await vscode.commands.executeCommand("editor.action.showHover");
}
