import * as vscode from "vscode";
import type { Location, Position } from "vscode-languageclient/node";
import { Cursor } from "./cursor";
import { showExplanation } from "./explain";
import { causeOf, plain } from "./messages";
import { Question } from "./question";
import { rename } from "./rename";
import type { Session } from "./session";
import { CallTree, type Direction, type Step } from "./tree";

interface Package {
  name: string;
  version: string;
}

async function explain(question: Question): Promise<void> {
  if (!(await offerSource(question))) {
    await showExplanation(question);
  }
}

/** Goes to the first implementation, which is the CPU's. Trace has the others. */
async function goToNativeImplementation(question: Question): Promise<void> {
  const bodies = await question.ask<Location[] | null>("textDocument/implementation");
  const found = bodies ?? (await question.ask<Location[] | null>("textDocument/definition"));
  if (!found) {
    return explain(question);
  }
  if (!bodies) {
    await offerSource(question);
  }
  await open(question.location(found[0]));
  if (found.length > 1) {
    vscode.window.setStatusBarMessage(`1 of ${found.length} implementations; "bindnav: Trace" lists them all`, 6000);
  }
}

/** Returns whether the name leads into a package whose source is missing. It does not wait for the user's choice. */
async function offerSource(question: Question): Promise<boolean> {
  const missing = await question.ask<Package | null>("bindnav/missingSource");
  if (missing) {
    const offer = plain(`The native source of ${missing.name} ${missing.version} is not here. Download it?`);
    void vscode.window.showInformationMessage(offer, "Fetch Source").then((choice) => choice && fetchSource(question, missing));
  }
  return missing !== null;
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

async function showCalls(question: Question, tree: CallTree, direction: Direction): Promise<void> {
  const steps = await question.ask<Step[]>(`bindnav/${direction}`);
  if (steps.length === 0) {
    return explain(question);
  }
  if (steps.some((step) => step.url !== undefined)) {
    await offerSource(question);
  }
  await tree.show(question.client, direction, steps);
}

async function open({ uri, range }: vscode.Location): Promise<void> {
  await vscode.window.showTextDocument(uri, { selection: new vscode.Range(range.start, range.start) });
}

async function askAtCursor(session: Session, action: (question: Question) => Promise<void>): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) {
    void vscode.window.showInformationMessage("bindnav: open a file, and put the cursor on a name first.");
    return;
  }
  const cursor = new Cursor(editor);
  try {
    const client = await cursor.waitFor(session.connected());
    if (client) {
      await action(new Question(client, cursor));
    }
  } catch (error) {
    if (!cursor.left.isCancellationRequested) {
      void vscode.window.showErrorMessage(plain(`bindnav: ${causeOf(error)}`));
    }
  }
}

export function registerCommands(session: Session): vscode.Disposable[] {
  const atCursor = (action: (question: Question) => Promise<void>) => () => askAtCursor(session, action);
  const showReferences = (uri: string, position: Position, uses: Location[]) => {
    const convert = session.client?.protocol2CodeConverter;
    const places = convert && [convert.asUri(uri), convert.asPosition(position), uses.map((use) => convert.asLocation(use))];
    return places && vscode.commands.executeCommand("editor.action.showReferences", ...places);
  };
  const tree = new CallTree();
  const commands = Object.entries({
    goToNativeImplementation: atCursor(goToNativeImplementation),
    trace: atCursor((question) => showCalls(question, tree, "trace")),
    callers: atCursor((question) => showCalls(question, tree, "callers")),
    rename: atCursor(rename),
    closeCalls: () => tree.close(),
    explain: atCursor(explain),
    restart: () => session.restart(true),
    setUp: () => session.install(),
    showLog: () => session.log.show(),
    showReferences,
  }).map(([name, command]) => vscode.commands.registerCommand(`bindnav.${name}`, command));
  return [tree, ...commands];
}
