// Comments and colours for Cython. Our language claims no suffix, so an extension that has one for Cython always wins.
import * as vscode from "vscode";

const CYTHON = /\.(pyx|pxd|pxi)(\.(in|tp|templ))?$/;

export function registerCython(): vscode.Disposable {
  const seen = new Set<string>(); // a user who chooses Plain Text for one keeps that
  const adopt = (document: vscode.TextDocument) => {
    const uri = document.uri.toString();
    if (document.languageId === "plaintext" && CYTHON.test(document.uri.path) && !seen.has(uri)) {
      seen.add(uri);
      void vscode.languages.setTextDocumentLanguage(document, "bindnav-cython");
    }
  };
  // A change of language closes the document and opens it again, within one turn.
  const forget = ({ uri }: vscode.TextDocument) =>
    setTimeout(() => vscode.workspace.textDocuments.some((each) => each.uri.toString() === uri.toString()) || seen.delete(uri.toString()));
  vscode.workspace.textDocuments.forEach(adopt);
  return vscode.Disposable.from(vscode.workspace.onDidOpenTextDocument(adopt), vscode.workspace.onDidCloseTextDocument(forget));
}
