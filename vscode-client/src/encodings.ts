// The editor reads a byte that it cannot decode as U+FFFD, and would save that in its place.
import { isUtf8 } from "node:buffer";
import * as vscode from "vscode";

const REPLACEMENT = "\ufffd";
const ANY_BYTES = "iso88591"; // Latin-1, in which each byte is a character

// The types are those of the oldest editor that we support, which ignores the second argument.
const openAs = vscode.workspace.openTextDocument as (uri: vscode.Uri, options: { encoding: string }) => Thenable<vscode.TextDocument>;

/** Opens the document, as Latin-1 if that alone keeps its bytes. Returns whether saving it now keeps them. */
export async function openWithoutLoss(uri: vscode.Uri): Promise<boolean> {
  const document = await vscode.workspace.openTextDocument(uri);
  if (!(await hasLostBytes(document))) {
    return true;
  }
  return !document.isDirty && !(await hasLostBytes(await openAs(uri, { encoding: ANY_BYTES })));
}

async function hasLostBytes(document: vscode.TextDocument): Promise<boolean> {
  if (document.uri.scheme !== "file" || !document.getText().includes(REPLACEMENT)) {
    return false;
  }
  const bytes = Buffer.from(await vscode.workspace.fs.readFile(document.uri));
  return !(isUtf8(bytes) && bytes.includes(REPLACEMENT));
}
