// The life of the server.
import * as vscode from "vscode";
import { CloseAction, ErrorAction, LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";
import { plain } from "./messages";
import { findServer, selectedPython, setUpServer } from "./program";
import { Status } from "./status";

const LANGUAGES = ["python", "c", "cpp", "cuda-cpp", "objective-cpp", "rust"];
const KEYS = { exclude: "exclude", include: "include", extraRoots: "extra-roots", pythonPaths: "python-paths", patterns: "patterns", select: "select", ignore: "ignore" };

async function serverSettings(): Promise<Record<string, unknown>> {
  const settings = vscode.workspace.getConfiguration("bindnav");
  const lists = Object.fromEntries(Object.entries(KEYS).map(([ours, theirs]) => [theirs, settings.get(ours)]));
  return { ...lists, "python-environment": settings.get("pythonEnvironment") || (await selectedPython()) || "" };
}

export class Session {
  client: LanguageClient | undefined;
  readonly log = vscode.window.createOutputChannel("bindnav", { log: true });
  private readonly status = new Status();
  private queue = Promise.resolve();

  constructor(private readonly context: vscode.ExtensionContext) {
    context.subscriptions.push(this.log, this.status);
  }

  restart(): Promise<void> {
    this.queue = this.queue.then(() => this.stop()).then(() => this.start()).catch((error) => this.fail(error));
    return this.queue;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await vscode.commands.executeCommand("setContext", "bindnav.running", false);
    await client?.dispose().catch(() => undefined);
  }

  async sendSettings(): Promise<void> {
    await this.client?.sendNotification("workspace/didChangeConfiguration", { settings: { bindnav: await serverSettings() } });
  }

  private async start(): Promise<void> {
    const command = await findServer(this.context);
    if (command === undefined) {
      this.status.failed("no server", "The bindnav program was not found.");
      this.offerSetUp().catch((error) => this.fail(error));
      return;
    }
    this.status.busy("indexing");
    this.log.info(`Starting ${command}`);
    const client = new LanguageClient("bindnav", "bindnav", { command, args: ["serve"] }, await this.options());
    client.onNotification("bindnav/status", ({ bindings }: { bindings: number }) => this.status.ready(bindings));
    this.client = client;
    await client.start();
    await vscode.commands.executeCommand("setContext", "bindnav.running", true);
  }

  private async options(): Promise<LanguageClientOptions> {
    return {
      documentSelector: [
        ...LANGUAGES.map((language) => ({ scheme: "file", language })),
        { scheme: "file", pattern: "**/{native_functions.yaml,*.hip,*.inc}" },
        // VS Code has no language for Cython, and each extension that adds one names it differently.
        { scheme: "file", pattern: "**/*.{pyx,pxd,pxi}" },
        { scheme: "file", pattern: "**/*.{pyx,pxd,pxi}.{in,tp}" },
      ],
      initializationOptions: await serverSettings(),
      outputChannel: this.log,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue }),
        closed: () => {
          this.fail(new Error("The server has stopped. The log may say why."));
          return { action: CloseAction.DoNotRestart, handled: true };
        },
      },
    };
  }

  private async offerSetUp(): Promise<void> {
    const question = "The bindnav server is not installed. Set it up in the extension's own storage?";
    if (await vscode.window.showInformationMessage(question, "Set Up")) {
      this.status.busy("setting up");
      await setUpServer(this.context, this.log);
      await this.restart();
    }
  }

  private fail(error: unknown): void {
    const cause = error instanceof Error ? error.message : String(error);
    this.log.error(cause);
    this.status.failed("stopped", cause);
    void vscode.window.showErrorMessage(plain(`bindnav: ${cause}`), "Restart", "Show Log").then((choice) => {
      return choice && vscode.commands.executeCommand(choice === "Restart" ? "bindnav.restart" : "bindnav.showLog");
    });
  }
}
