import * as vscode from "vscode";
import { WrongPath } from "./program";

/** Notifications turn `[text](address)` into a link, which may run a command. Text from a workspace must stay text. */
export function plain(text: string): string {
  return text.replaceAll("](", "] (").replaceAll("`", "'");
}

export function causeOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** On the tab whose value is in force. In a remote window, the tab User does not have this setting. */
function openPathSetting(): Thenable<unknown> {
  const isOfWorkspace = vscode.workspace.isTrusted && vscode.workspace.getConfiguration("bindnav").inspect("path")?.workspaceValue;
  const tab = isOfWorkspace ? "Workspace" : vscode.env.remoteName ? "Remote" : "Global";
  return vscode.commands.executeCommand(`workbench.action.open${tab}Settings`, { query: "@id:bindnav.path" });
}

type Buttons = Record<string, () => Thenable<unknown>>;
const FOR_A_WRONG_PATH: Buttons = { "Open Setting": openPathSetting };
const FOR_ANY_OTHER: Buttons = {
  Restart: () => vscode.commands.executeCommand("bindnav.restart"),
  "Show Log": () => vscode.commands.executeCommand("bindnav.showLog"),
};

/** The one message that says why there is no server. */
export class FailureMessage {
  private shown: Thenable<unknown> | undefined;

  /** Returns what it says. */
  show(error: unknown): string {
    const cause = causeOf(error);
    const buttons = error instanceof WrongPath ? FOR_A_WRONG_PATH : FOR_ANY_OTHER;
    const shown = (this.shown = vscode.window.showErrorMessage(plain(`bindnav: ${cause}`), ...Object.keys(buttons)));
    void shown.then((choice) => {
      if (this.shown === shown) {
        this.shown = undefined;
      }
      return choice && buttons[choice]();
    });
    return cause;
  }

  /** An extension cannot withdraw one message. Hiding takes it off the screen, and loses none of the others. */
  clear(): void {
    if (this.shown) {
      this.shown = undefined;
      void vscode.commands.executeCommand("notifications.hideToasts");
    }
  }
}
