// Setting up the server, as the user sees it: the offer and the progress.
import * as vscode from "vscode";
import type { Storage } from "./storage";

const DECLINED = "declinedSetUp";
const OFFER =
  "bindnav jumps from Python to the native code behind it, and needs its server for that. Set Up puts it in the extension's own storage and keeps it up to date. It downloads the server's dependencies with pip.";
const NOT_THE_PROJECT = "**/{node_modules,site-packages,.venv,venv,.tox}/**";

async function hasFiles(suffixes: string): Promise<boolean> {
  return (await vscode.workspace.findFiles(`**/*.{${suffixes}}`, NOT_THE_PROJECT, 1)).length > 0;
}

export class SetUp {
  private cancel = new AbortController();

  constructor(
    private readonly storage: Storage,
    private readonly memory: vscode.Memento,
  ) {}

  get isDeclined(): boolean {
    return Boolean(this.memory.get(DECLINED));
  }

  /** Whether an offer that nobody asked for is in place: only where Python meets native code, its own or a package's. */
  async isWelcome(nativePackages: string[]): Promise<boolean> {
    const hasNativeCode = nativePackages.length > 0 || (await hasFiles("c,cc,cpp,cxx,cu,pyx,rs"));
    return hasNativeCode && (await hasFiles("py,pyi,pyx,ipynb"));
  }

  /** Returns whether the user accepts. */
  async offer(): Promise<boolean> {
    const choice = await vscode.window.showInformationMessage(OFFER, "Set Up", "Don't Ask Again");
    if (choice === "Don't Ask Again") {
      await this.memory.update(DECLINED, true);
    }
    return choice === "Set Up";
  }

  /** Returns false if the user cancels. */
  async run(): Promise<boolean> {
    const title = `${this.storage.hasAny() ? "Updating" : "Setting up"} the bindnav server`;
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    return vscode.window.withProgress(options, async (progress, token) => {
      const cancel = (this.cancel = new AbortController());
      token.onCancellationRequested(() => cancel.abort());
      try {
        await this.storage.install(cancel.signal, (message) => progress.report({ message }));
        return true;
      } catch (error) {
        if (cancel.signal.aborted) {
          return false;
        }
        throw error;
      }
    });
  }

  breakOff(): void {
    this.cancel.abort();
  }
}
