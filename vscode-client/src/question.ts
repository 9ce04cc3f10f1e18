import type * as vscode from "vscode";
import type { LanguageClient, Location } from "vscode-languageclient/node";
import type { Cursor } from "./cursor";

/** Asks our server alone about the place of the cursor. */
export class Question {
  readonly document: vscode.TextDocument;

  constructor(
    readonly client: LanguageClient,
    readonly cursor: Cursor,
  ) {
    this.document = cursor.editor.document;
  }

  ask<T>(method: string, more: object = {}): Promise<T> {
    const place = this.client.code2ProtocolConverter.asTextDocumentPositionParams(this.document, this.cursor.position);
    return this.cursor.waitFor(this.client.sendRequest<T>(method, { ...place, ...more }, this.cursor.left));
  }

  location(location: Location): vscode.Location {
    return this.client.protocol2CodeConverter.asLocation(location);
  }
}
