import * as vscode from "vscode";
import type { Location, Position } from "vscode-languageclient/node";
import { plain } from "./messages";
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
    const sentences = await question.ask<string[]>("bindnav/explain");
    void vscode.window.showInformationMessage(plain(sentences.join(" ") || "bindnav reads only files on disk."));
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

async function fetchSource({ client, editor }: Question, { name }: Package): Promise<void> {
  const params = { name, textDocument: client.code2ProtocolConverter.asTextDocumentIdentifier(editor.document) };
  const progress = { location: vscode.ProgressLocation.Notification, title: plain(`Fetching the source of ${name}`), cancellable: true };
  await vscode.window.withProgress(progress, async (_, token) => {
    try {
      void vscode.window.showInformationMessage(plain(`${await client.sendRequest<string>("bindnav/fetch", params, token)}. Jumps now lead there.`));
    } catch (error) {
      if (!token.isCancellationRequested) {
        void vscode.window.showErrorMessage(plain(error instanceof Error ? error.message : String(error)));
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

export function registerCommands(session: Session): vscode.Disposable[] {
  const atCursor = (action: (question: Question) => Promise<void>) => async () => {
    const editor = vscode.window.activeTextEditor;
    if (!session.client?.isRunning()) {
      await session.restart();
    }
    if (session.client?.isRunning() && editor) {
      await action(new Question(session.client, editor));
    }
  };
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
    restart: () => session.restart(),
    showLog: () => session.log.show(),
    showReferences,
  }).map(([name, command]) => vscode.commands.registerCommand(`bindnav.${name}`, command));
  return [tree, ...commands];
}
