import type * as vscode from "vscode";
import type { LanguageClient, Location } from "vscode-languageclient/node";

/** Asks our server alone about the place of the cursor. */
export class Question {
  constructor(
    readonly client: LanguageClient,
    readonly editor: vscode.TextEditor,
  ) {}

  ask<T>(method: string, more: object = {}): Promise<T> {
    const { document, selection } = this.editor;
    const place = this.client.code2ProtocolConverter.asTextDocumentPositionParams(document, selection.active);
    return this.client.sendRequest(method, { ...place, ...more });
  }

  location(location: Location): vscode.Location {
    return this.client.protocol2CodeConverter.asLocation(location);
  }
}
