import * as vscode from "vscode";
import type { LanguageClient, Location, TextDocumentPositionParams } from "vscode-languageclient/node";
import type { Cursor } from "./cursor";
import type { Session } from "./session";

/** Asks our server alone about one place, for as long as the user stays at the `cursor`. It outlasts a restart. */
export class Question {
  private constructor(
    readonly session: Session,
    readonly convert: LanguageClient["protocol2CodeConverter"],
    readonly place: TextDocumentPositionParams,
    readonly cursor: Cursor,
  ) {}

  static async at(session: Session, cursor: Cursor): Promise<Question> {
    const client = await connected(session, cursor);
    const place = client.code2ProtocolConverter.asTextDocumentPositionParams(cursor.editor.document, cursor.position);
    return new Question(session, client.protocol2CodeConverter, place, cursor);
  }

  get document(): vscode.TextDocument {
    return this.cursor.editor.document;
  }

  /** The same question, after the command has moved the user. */
  waitingAt(cursor: Cursor): Question {
    return new Question(this.session, this.convert, this.place, cursor);
  }

  async ask<T>(method: string, more: object = {}): Promise<T> {
    const client = await connected(this.session, this.cursor);
    return this.cursor.waitFor(client.sendRequest<T>(method, { ...this.place, ...more }, this.cursor.left));
  }

  location(location: Location): vscode.Location {
    return this.convert.asLocation(location);
  }
}

/** With no server, the user has been told why, and the command ends. */
async function connected(session: Session, cursor: Cursor): Promise<LanguageClient> {
  await cursor.waitFor(session.settled());
  const client = await cursor.staysFor(session.connected());
  if (!client) {
    throw new vscode.CancellationError();
  }
  return client;
}
