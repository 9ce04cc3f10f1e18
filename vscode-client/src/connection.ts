// One run of the server: its process, and the client that talks to it.
import { type ChildProcess, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { CloseAction, ErrorAction, LanguageClient, type LanguageClientOptions, RevealOutputChannelOn } from "vscode-languageclient/node";
import { jumpLink } from "./hover";
import { PATIENCE } from "./program";
import { serverSettings } from "./settings";
import type { Status } from "./status";

const LANGUAGES = ["python", "c", "cpp", "cuda-cpp", "objective-cpp", "rust"];
const DOCUMENTS = [
  ...LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ scheme, language }))),
  { scheme: "vscode-notebook-cell", language: "python" },
  { scheme: "file", pattern: "**/{native_functions.yaml,*.hip,*.inc}" },
  // VS Code has no language for Cython, and each extension that adds one names it differently.
  { scheme: "file", pattern: "**/*.{pyx,pxd,pxi}" },
  { scheme: "file", pattern: "**/*.{pyx,pxd,pxi}.{in,tp,templ}" },
  // The same holds for Fortran and for the inputs of f2py and SWIG.
  { scheme: "file", pattern: "**/*.{f,F,for,f77,f90,F90,f95,f03,f08,pyf,pyf.src,i,swig,swg}" },
];

/** The library would show a message for each step that fails. The session shows one for them all. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class Connection {
  client: LanguageClient | undefined;
  private process: ChildProcess | undefined;

  /** `onLost` is called if the server ends by itself after it has started. */
  constructor(
    private readonly log: vscode.LogOutputChannel,
    private readonly status: Status,
    private readonly onLost: () => void,
  ) {}

  async start(program: string, signal: AbortSignal): Promise<void> {
    const options = await this.options();
    const server = (this.process = spawn(program, ["serve"], { windowsHide: true }));
    const client = new QuietClient("bindnav", "bindnav", async () => server, options);
    client.onNotification("bindnav/status", ({ bindings, packages }: { bindings: number; packages?: string[] }) => this.status.counted(bindings, packages ?? []));
    const stopped = `${program} stopped as it started. The log may say why.`;
    const fault = await Promise.race([
      client.start().then(() => undefined, () => stopped),
      new Promise<string>((resolve) => server.on("error", (error) => resolve(`${program} cannot be run: ${error.message}.`))),
      sleep(PATIENCE * 1000, `${program} gave no answer within ${PATIENCE} seconds.`, { signal }),
    ]);
    if (fault) {
      throw new Error(fault);
    }
    this.client = client;
  }

  /** The library waits two seconds for a server to shut down. */
  async stop(): Promise<void> {
    const { client, process } = this;
    this.client = this.process = undefined;
    await client?.dispose().catch(() => undefined);
    process?.kill("SIGKILL");
  }

  private async options(): Promise<LanguageClientOptions> {
    return {
      documentSelector: DOCUMENTS,
      initializationOptions: await serverSettings(),
      initializationFailedHandler: () => false,
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue }),
        closed: () => {
          if (this.client) {
            this.onLost();
          }
          return { action: CloseAction.DoNotRestart, handled: true };
        },
      },
      middleware: {
        workspace: { configuration: async () => [await serverSettings()] },
        provideHover: async (document, position, token, next) => {
          const hover = await next(document, position, token);
          if (hover && document.languageId === "python") {
            hover.contents.unshift(jumpLink(document, position));
          }
          return hover;
        },
        // The library would give the progress a second item in the status bar.
        handleWorkDoneProgress: (token, progress, next) => {
          if (progress.kind === "end") {
            this.status.rested();
            next(token, progress);
          } else {
            this.status.working(progress.message ?? "", progress.percentage ?? 0);
          }
        },
      },
    };
  }
}
