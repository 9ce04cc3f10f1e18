// The offer to download a package's source.
import * as vscode from "vscode";
import { causeOf, plain } from "./messages";
import type { Question } from "./question";

interface Package {
  name: string;
  version: string;
  /** Those that may be asked, in order. There are none where the source is on this machine. */
  hosts: string[];
  /** Why it cannot be fetched. */
  failure?: string;
}

/** Returns whether the name leads into a package whose source is missing. It does not wait for the user's choice. */
export async function offerSource(question: Question): Promise<boolean> {
  const missing = await question.ask<Package | null>("bindnav/missingSource");
  if (!missing) {
    return false;
  }
  const lack = `The native source of ${missing.name} ${missing.version} is not here.`;
  if (missing.failure) {
    void vscode.window.showWarningMessage(plain(`${lack} ${missing.failure}`));
  } else {
    const offer = missing.hosts.length > 0 ? `Download it from ${missing.hosts.join(", or else ")}?` : "Copy it from this machine?";
    void vscode.window.showInformationMessage(plain(`${lack} ${offer}`), "Fetch Source").then((choice) => choice && fetchSource(question, missing));
  }
  return true;
}

async function fetchSource({ client, document }: Question, { name }: Package): Promise<void> {
  const params = { name, textDocument: client.code2ProtocolConverter.asTextDocumentIdentifier(document) };
  const progress = { location: vscode.ProgressLocation.Notification, title: plain(`Fetching the source of ${name}`), cancellable: true };
  await vscode.window.withProgress(progress, async (_, token) => {
    try {
      void vscode.window.showInformationMessage(plain(`${await client.sendRequest<string>("bindnav/fetch", params, token)}. Jumps now lead there.`));
    } catch (error) {
      if (!token.isCancellationRequested) {
        void vscode.window.showErrorMessage(plain(causeOf(error)));
      }
    }
  });
}
