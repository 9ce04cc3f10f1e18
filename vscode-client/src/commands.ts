import * as vscode from "vscode";
import type { Location, Position } from "vscode-languageclient/node";
import type { Anchor } from "./anchors";
import { Cursor } from "./cursor";
import { showExplanation } from "./explain";
import { missingSource, offerSource } from "./fetching";
import type { HoverPlace } from "./hover";
import { causeOf, plain } from "./messages";
import { Question } from "./question";
import { rename } from "./rename";
import { ReviewList } from "./review";
import type { Session } from "./session";
import { CallTree, type Direction, REQUESTS, type Step } from "./tree";
import { open } from "./view";
import { forEditor } from "./wording";

/** Nobody who asks why wants all of Python's source, so only a package's is offered. */
async function explain(question: Question): Promise<void> {
  const missing = await missingSource(question);
  await showExplanation(question);
  if (missing && missing.name !== "python") {
    void offerSource(question, missing);
  }
}

/** Goes to the first implementation, which is the CPU's, after fetching its source if the user agrees. */
async function goToNativeImplementation(question: Question): Promise<void> {
  if (await goTo(question, "textDocument/implementation")) {
    return;
  }
  const missing = await missingSource(question);
  // A wheel may have the binding, which is worth seeing in the meantime.
  const isAtBinding = await goTo(question, "textDocument/definition");
  if (!missing) {
    return isAtBinding ? undefined : showExplanation(question);
  }
  const editor = isAtBinding && vscode.window.activeTextEditor;
  const waiting = editor ? question.waitingAt(new Cursor(editor)) : question;
  if (await waiting.cursor.staysFor(offerSource(waiting, missing))) {
    const isFound = (await goTo(waiting, "textDocument/implementation")) || (await goTo(waiting, "textDocument/definition"));
    return isFound ? undefined : showExplanation(waiting);
  }
}

async function goTo(question: Question, method: string): Promise<boolean> {
  const found = await question.ask<Location[] | null>(method);
  if (found) {
    const { uri, range } = question.location(found[0]);
    await vscode.window.showTextDocument(uri, { selection: new vscode.Range(range.start, range.start) });
    if (found.length > 1) {
      vscode.window.setStatusBarMessage(`1 of ${found.length}; "bindnav: Trace" lists them all`, 6000);
    }
  }
  return found !== null;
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
  const lacksSource = text === null && (steps.length === 0 || steps.some((step) => step.url !== undefined));
  const missing = lacksSource ? await missingSource(question) : null;
  await (steps.length > 0 ? tree.show(question, direction, steps) : showExplanation(question, { ...about, backward }));
  if (missing && missing.name !== "python" && (await question.cursor.staysFor(offerSource(question, missing)))) {
    const fuller = await question.ask<Step[]>(method, { backward });
    await (fuller.length > 0 ? tree.show(question, direction, fuller) : showExplanation(question, { backward }));
  }
}

/** A link in a hover gives its own place, to which the cursor then goes. */
async function askAtCursor(session: Session, action: (question: Question) => Promise<void>, link?: HoverPlace): Promise<void> {
  const editor = link?.document ? await editorAt(link) : vscode.window.activeTextEditor;
  if (!editor) {
    void vscode.window.showInformationMessage("bindnav: open a file, and put the cursor on a name first.");
    return;
  }
  const cursor = new Cursor(editor);
  try {
    await action(await Question.at(session, cursor));
  } catch (error) {
    if (!(cursor.left.isCancellationRequested || error instanceof vscode.CancellationError)) {
      void vscode.window.showErrorMessage(plain(forEditor(`bindnav: ${causeOf(error)}`)));
    }
  }
}

function editorAt({ document, line, character }: HoverPlace): Thenable<vscode.TextEditor> {
  const viewColumn = vscode.window.visibleTextEditors.find((each) => each.document.uri.toString() === document)?.viewColumn;
  return vscode.window.showTextDocument(vscode.Uri.parse(document), { viewColumn, selection: new vscode.Range(line, character, line, character) });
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
  void show(plain(forEditor(["bindnav:", message, ...failures.map((failure) => `${failure}.`)].join(" "))));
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
  const atCursor = (action: (question: Question) => Promise<void>) => (link?: HoverPlace) => askAtCursor(session, action, link);
  const [tree, review] = [new CallTree(), new ReviewList()];
  const commands = Object.entries({
    goToNativeImplementation: atCursor(goToNativeImplementation),
    trace: atCursor((question) => showCalls(question, tree, "trace")),
    traceBackward: atCursor((question) => showCalls(question, tree, "backward")),
    callers: atCursor((question) => showCalls(question, tree, "callers")),
    rename: atCursor((question) => rename(question, review)),
    writeStubs: () => writeStubs(session),
    closeCalls: () => tree.close(),
    closeReview: () => review.close(),
    open: ({ uri, position }: Anchor) => open(uri, position),
    explain: atCursor(explain),
    restart: () => session.restart(true),
    setUp: () => session.install(),
    showLog: () => session.log.show(),
    showReferences: (uri: string, position: Position, uses: Location[]) => showReferences(session, uri, position, uses),
  }).map(([name, command]) => vscode.commands.registerCommand(`bindnav.${name}`, command));
  return [tree, review, ...commands];
}
