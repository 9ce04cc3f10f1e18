// Setting up the server, as the user sees it: the offer and the progress.
import * as vscode from "vscode";
import type { Storage } from "./storage";

const DECLINED = "declinedSetUp";
const OFFER =
  "bindnav needs its server. Set Up puts it in the extension's own storage and keeps it up to date. It downloads the server's dependencies with pip.";
const NOT_THE_PROJECT = "**/{node_modules,site-packages,.venv,venv,.tox}/**";

async function hasFiles(suffixes: string): Promise<boolean> {
  return (await vscode.workspace.findFiles(`**/*.{${suffixes}}`, NOT_THE_PROJECT, 1)).length > 0;
}

export class SetUp {
  isRunning = false;

  constructor(
    private readonly storage: Storage,
    private readonly memory: vscode.Memento,
  ) {}

  /** Whether an offer that nobody asked for is in place: only where Python and native code meet. */
  async isWelcome(): Promise<boolean> {
    return !this.memory.get(DECLINED) && (await hasFiles("c,cc,cpp,cxx,cu,pyx,rs")) && (await hasFiles("py,pyi,pyx,ipynb"));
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
    this.isRunning = true;
    const title = `${this.storage.outdated() ? "Updating" : "Setting up"} the bindnav server`;
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    return vscode.window.withProgress(options, async (progress, token) => {
      const cancel = new AbortController();
      token.onCancellationRequested(() => cancel.abort());
      try {
        await this.storage.install(cancel.signal, (message) => progress.report({ message }));
        return true;
      } catch (error) {
        if (token.isCancellationRequested) {
          return false;
        }
        throw error;
      } finally {
        this.isRunning = false;
      }
    });
  }
}
