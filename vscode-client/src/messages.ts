import * as vscode from "vscode";
import { WrongPath } from "./program";

/** Notifications turn `[text](address)` into a link, which may run a command. Text from a workspace must stay text. */
export function plain(text: string): string {
  return text.replaceAll("](", "] (").replaceAll("`", "'");
}

export function causeOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const FOR_A_WRONG_PATH = { "Open Setting": ["workbench.action.openSettings", "bindnav.path"] };
const FOR_ANY_OTHER = { Restart: ["bindnav.restart"], "Show Log": ["bindnav.showLog"] };

/** The one message that says why there is no server. */
export class FailureMessage {
  private shown: Thenable<unknown> | undefined;

  /** Returns what it says. */
  show(error: unknown): string {
    const cause = causeOf(error);
    const buttons: Record<string, string[]> = error instanceof WrongPath ? FOR_A_WRONG_PATH : FOR_ANY_OTHER;
    const shown = (this.shown = vscode.window.showErrorMessage(plain(`bindnav: ${cause}`), ...Object.keys(buttons)));
    void shown.then((choice) => {
      if (this.shown === shown) {
        this.shown = undefined;
      }
      return choice && vscode.commands.executeCommand(buttons[choice][0], ...buttons[choice].slice(1));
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
