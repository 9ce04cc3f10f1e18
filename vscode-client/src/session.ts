// Which server runs, and what happens when there is none.
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { Connection } from "./connection";
import { FailureMessage } from "./messages";
import { findProgram } from "./program";
import { serverSettings } from "./settings";
import { SetUp } from "./setup";
import { Status } from "./status";
import { Storage } from "./storage";

export class Session {
  /** The one that runs, or that ran last. */
  program: string | undefined;
  readonly log = vscode.window.createOutputChannel("bindnav", { log: true });
  private readonly programChanged = new vscode.EventEmitter<void>();
  readonly onProgramChanged = this.programChanged.event;
  private readonly status = new Status();
  private readonly failure = new FailureMessage();
  private readonly connection = new Connection(this.log, this.status, () => this.fail(new Error("The server has stopped. The log may say why.")));
  private readonly storage: Storage;
  private readonly setUp: SetUp;
  private hasTriedUpdate = false;
  private attempt = new AbortController();
  private queue = Promise.resolve();

  constructor(context: vscode.ExtensionContext) {
    this.storage = new Storage(context, this.log);
    this.setUp = new SetUp(this.storage, context.globalState);
    context.subscriptions.push(this.log, this.status, this.programChanged);
  }

  get client(): LanguageClient | undefined {
    return this.connection.client?.isRunning() ? this.connection.client : undefined;
  }

  /** For a command. If there is no client, the user has been told why. */
  async connected(): Promise<LanguageClient | undefined> {
    await this.queue;
    if (!this.client) {
      await this.restart(true);
    }
    return this.client;
  }

  /** It breaks off a start that is still under way. */
  restart(isAskedFor = false): Promise<void> {
    this.attempt.abort();
    const { signal } = (this.attempt = new AbortController());
    this.queue = this.queue.then(async () => {
      try {
        await this.disconnect();
        await this.start(signal, isAskedFor);
      } catch (error) {
        await this.disconnect();
        if (!signal.aborted) {
          this.fail(error);
        }
      }
    });
    return this.queue;
  }

  async stop(): Promise<void> {
    this.attempt.abort();
    await this.queue;
    await this.disconnect();
  }

  async sendSettings(): Promise<void> {
    await this.queue;
    await this.client?.sendNotification("workspace/didChangeConfiguration", { settings: { bindnav: await serverSettings() } });
  }

  /** A second call while the first is at work changes nothing. */
  async install(): Promise<void> {
    if (this.setUp.isRunning) {
      return;
    }
    try {
      if (this.storage.current() || (await this.setUp.run())) {
        await this.restart(true);
      }
    } catch (error) {
      this.failure.show(error);
    }
  }

  private async start(signal: AbortSignal, isAskedFor: boolean): Promise<void> {
    signal.throwIfAborted();
    this.failure.clear();
    this.status.starting();
    this.program = (await findProgram(signal)) ?? this.takeStoredProgram();
    this.programChanged.fire();
    if (this.program === undefined) {
      return this.withoutServer(isAskedFor);
    }
    this.log.info(`Starting ${this.program}`);
    await this.connection.start(this.program, signal);
    await vscode.commands.executeCommand("setContext", "bindnav.running", true);
  }

  /** Also updates one that an older extension has set up, which serves meanwhile and is then removed. */
  private takeStoredProgram(): string | undefined {
    const [current, outdated] = [this.storage.current(), this.storage.outdated()];
    if (current) {
      void this.storage.removeOutdated();
    } else if (outdated && !this.hasTriedUpdate) {
      this.hasTriedUpdate = true;
      void this.install();
    }
    return current ?? outdated;
  }

  private async withoutServer(isAskedFor: boolean): Promise<void> {
    const isOffered = isAskedFor || (await this.setUp.isWelcome());
    this.log.info("No bindnav program was found.");
    if (!isOffered) {
      this.status.hide();
      return;
    }
    this.status.failed("no server", "The bindnav program was not found.");
    if (this.setUp.isRunning) {
      void vscode.window.showInformationMessage("The bindnav server is still being set up.");
    } else {
      void this.setUp.offer().then((isAccepted) => (isAccepted ? this.install() : undefined));
    }
  }

  private async disconnect(): Promise<void> {
    await vscode.commands.executeCommand("setContext", "bindnav.running", false);
    await this.connection.stop();
  }

  private fail(error: unknown): void {
    const cause = this.failure.show(error);
    this.log.error(cause);
    this.status.failed("stopped", cause);
  }
}
