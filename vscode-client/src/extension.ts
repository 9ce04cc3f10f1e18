import * as vscode from "vscode";
import { registerForAgents } from "./agents";
import { registerCommands } from "./commands";
import { registerCython } from "./cython";
import { pythonExtension } from "./python";
import { Session } from "./session";

let session: Session | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const current = (session = new Session(context));
  context.subscriptions.push(
    registerCython(),
    ...registerCommands(current),
    ...registerForAgents(current, context.extension.packageJSON.version),
    vscode.workspace.onDidGrantWorkspaceTrust(() => current.restart()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("bindnav")) {
        await (change.affectsConfiguration("bindnav.path") ? current.restart() : current.sendSettings());
      }
    }),
  );
  void current.restart();
  (await pythonExtension())?.environments?.onDidChangeActiveEnvironmentPath(() => current.restart(), undefined, context.subscriptions);
}

export async function deactivate(): Promise<void> {
  await session?.stop();
}
