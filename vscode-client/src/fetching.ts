// The offer to download a package's source, and the download.
import * as vscode from "vscode";
import { causeOf, plain } from "./messages";
import type { Question } from "./question";
import { forEditor, OTHER_INDEX, OTHER_SOURCE } from "./wording";

export interface Package {
  name: string;
  version: string;
  /** Those that may be asked, in order. There are none where the source is on this machine. */
  hosts: string[];
  /** Why it cannot be fetched. */
  failure?: string;
}

/** Where to fetch from, if not from where the package's installer would. */
type Origin = { indexUrl?: string; source?: string };

const RETRY = "Retry";
const ASKED_FOR: Record<string, { key: keyof Origin; prompt: string }> = {
  [OTHER_INDEX]: { key: "indexUrl", prompt: "The address of a package index" },
  [OTHER_SOURCE]: { key: "source", prompt: "A repository, as ADDRESS or ADDRESS@REV, an archive or a folder" },
};

const downloads = new Map<string, Promise<string>>(); // those that are running, by the package's name

/** The package whose source would take the answer further. */
export function missingSource(question: Question): Promise<Package | null> {
  return question.ask<Package | null>("bindnav/missingSource");
}

/** Returns whether the source is there in the end. It joins a download that is running, with no second offer. */
export async function offerSource(question: Question, missing: Package): Promise<boolean> {
  const running = downloads.get(missing.name);
  if (running) {
    return running.then(() => true, () => false);
  }
  const lack = `The native source of ${missing.name} ${missing.version} is not here.`;
  if (missing.failure) {
    return offerRemedies(question, missing, {}, `${lack} ${missing.failure}`);
  }
  const offer = missing.hosts.length > 0 ? `Download it from ${missing.hosts.join(", or else ")}?` : "Copy it from this machine?";
  return Boolean(await vscode.window.showInformationMessage(plain(`${lack} ${offer}`), "Fetch Source")) && fetchSource(question, missing, {});
}

async function fetchSource(question: Question, missing: Package, origin: Origin): Promise<boolean> {
  if (origin.indexUrl || origin.source) {
    await downloads.get(missing.name)?.catch(() => undefined); // it is from elsewhere, and cannot be joined
  }
  const running = downloads.get(missing.name) ?? download(question, missing, origin).finally(() => downloads.delete(missing.name));
  downloads.set(missing.name, running);
  try {
    const outcome = forEditor(await running);
    // It names the button if the source has only a part of the native code.
    const buttons = outcome.includes(OTHER_SOURCE) ? [OTHER_SOURCE] : [];
    void vscode.window.showInformationMessage(plain(outcome), ...buttons).then((choice) => choice !== undefined && fetchFromAsked(question, missing, choice));
    return true;
  } catch (error) {
    return error instanceof vscode.CancellationError ? false : offerRemedies(question, missing, origin, causeOf(error));
  }
}

async function offerRemedies(question: Question, missing: Package, origin: Origin, cause: string): Promise<boolean> {
  const choice = await vscode.window.showErrorMessage(plain(forEditor(cause)), RETRY, ...Object.keys(ASKED_FOR));
  if (choice !== RETRY) {
    return choice !== undefined && fetchFromAsked(question, missing, choice);
  }
  // The user has not yet seen which hosts would be asked.
  if (missing.failure && !origin.indexUrl && !origin.source) {
    const again = await (await question.session.connected())?.sendRequest<Package | null>("bindnav/missingSource", question.place);
    return again ? offerSource(question, again) : again === null;
  }
  return fetchSource(question, missing, origin);
}

async function fetchFromAsked(question: Question, missing: Package, button: string): Promise<boolean> {
  const { key, prompt } = ASKED_FOR[button];
  const entered = await vscode.window.showInputBox({ title: `The source of ${missing.name} ${missing.version}`, prompt, ignoreFocusOut: true });
  return Boolean(entered?.trim()) && fetchSource(question, missing, { [key]: entered?.trim() });
}

/** It goes on if the user moves away. Returns a sentence on where the source is. */
async function download({ session, place }: Question, { name }: Package, origin: Origin): Promise<string> {
  const client = await session.connected();
  if (!client) {
    throw new vscode.CancellationError();
  }
  const progress = { location: vscode.ProgressLocation.Notification, title: plain(`Fetching the source of ${name}`), cancellable: true };
  return vscode.window.withProgress(progress, (_, token) =>
    client.sendRequest<string>("bindnav/fetch", { name, textDocument: place.textDocument, ...origin }, token).catch((error: unknown) => {
      throw token.isCancellationRequested ? new vscode.CancellationError() : error;
    }),
  );
}
