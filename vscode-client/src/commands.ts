import * as vscode from "vscode";
import type { Location, Position } from "vscode-languageclient/node";
import { Cursor } from "./cursor";
import { showExplanation } from "./explain";
import { offerSource } from "./fetching";
import { causeOf, plain } from "./messages";
import { Question } from "./question";
import { rename } from "./rename";
import type { Session } from "./session";
import { CallTree, type Direction, REQUESTS, type Step } from "./tree";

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

/** The selection, or what the user enters if the cursor is on no name. Null for the cursor, and undefined if they cancel. */
async function textToAsk({ document, cursor }: Question): Promise<string | null | undefined> {
  const { selection } = cursor.editor;
  const word = document.getWordRangeAtPosition(selection.start);
  if (word?.contains(selection)) {
    return null;
  }
  if (!selection.isEmpty) {
    return document.getText(selection);
  }
  const prompt = "A name, FILE:LINE, a kernel from a profile, a symbol, a frame or an error's message";
  return (await vscode.window.showInputBox({ title: "bindnav", prompt, ignoreFocusOut: true })) || undefined;
}

async function showCalls(question: Question, tree: CallTree, direction: Direction): Promise<void> {
  const text = await textToAsk(question);
  if (text === undefined) {
    return;
  }
  const about = text === null ? {} : { text };
  const { method, backward } = REQUESTS[direction];
  const steps = await question.ask<Step[]>(method, { ...about, backward });
  if (steps.length === 0) {
    return text === null && !backward ? explain(question) : showExplanation(question, { ...about, backward });
  }
  if (text === null && steps.some((step) => step.url !== undefined)) {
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

async function writeStubs(session: Session): Promise<void> {
  const client = await session.connected();
  if (!client) {
    return;
  }
  const progress = { location: vscode.ProgressLocation.Window, title: "bindnav: writing stubs" };
  const ask = () => client.sendRequest<{ message: string; failures: string[] }>("bindnav/stubs", {});
  const { message, failures } = await vscode.window.withProgress(progress, ask);
  const show = failures.length > 0 ? vscode.window.showWarningMessage : vscode.window.showInformationMessage;
  void show(plain(["bindnav:", message, ...failures.map((failure) => `${failure}.`)].join(" ")));
}

/** What a click on a code lens does. */
async function showReferences({ client }: Session, uri: string, position: Position, uses: Location[]): Promise<void> {
  if (client) {
    const convert = client.protocol2CodeConverter;
    const places = uses.map((use) => convert.asLocation(use));
    await vscode.commands.executeCommand("editor.action.showReferences", convert.asUri(uri), convert.asPosition(position), places);
  }
}

export function registerCommands(session: Session): vscode.Disposable[] {
  const atCursor = (action: (question: Question) => Promise<void>) => () => askAtCursor(session, action);
  const tree = new CallTree();
  const commands = Object.entries({
    goToNativeImplementation: atCursor(goToNativeImplementation),
    trace: atCursor((question) => showCalls(question, tree, "trace")),
    traceBackward: atCursor((question) => showCalls(question, tree, "backward")),
    callers: atCursor((question) => showCalls(question, tree, "callers")),
    rename: atCursor(rename),
    writeStubs: () => writeStubs(session),
    closeCalls: () => tree.close(),
    explain: atCursor(explain),
    restart: () => session.restart(true),
    setUp: () => session.install(),
    showLog: () => session.log.show(),
    showReferences: (uri: string, position: Position, uses: Location[]) => showReferences(session, uri, position, uses),
  }).map(([name, command]) => vscode.commands.registerCommand(`bindnav.${name}`, command));
  return [tree, ...commands];
}
