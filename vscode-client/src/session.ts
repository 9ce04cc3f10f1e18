// Which server runs, and what happens when there is none.
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { Connection } from "./connection";
import { nativePackages } from "./environment";
import { registerHoverWithoutServer } from "./hover";
import { FailureMessage } from "./messages";
import { findProgram } from "./program";
import { serverSettings } from "./settings";
import { SetUp } from "./setup";
import { Status } from "./status";
import { Storage } from "./storage";

/**
 * Starts and stops run one after another, in `queue`, and a new one breaks off the `attempt` before it. A start that
 * finds no program ends with an offer. The installation runs outside the queue, and queues a start when it is done.
 */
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
  private installing: Promise<void> | undefined;
  private offered: Promise<void> | undefined; // ends with the installation, if the user accepts
  private hoverWithoutServer: vscode.Disposable | undefined;
  private readonly lifetime = new AbortController();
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

  /** Ends once no start is under way. */
  async settled(): Promise<void> {
    for (let awaited; awaited !== this.queue; ) {
      await (awaited = this.queue);
    }
  }

  /** For a command, which waits for Set Up. If there is no client, the user has declined or been told why. */
  async connected(): Promise<LanguageClient | undefined> {
    await this.settled();
    if (!this.client && !this.installing) {
      void this.restart(true);
      await this.settled();
      await this.offered;
    }
    if (!this.client) {
      await this.installing;
      await this.settled();
    }
    return this.client;
  }

  /** It breaks off a start that is still under way. */
  restart(isAskedFor = false): Promise<void> {
    this.attempt.abort();
    const { signal } = (this.attempt = new AbortController());
    if (this.lifetime.signal.aborted) {
      this.attempt.abort();
    }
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

  /** When the extension ends. Nothing starts afterwards. */
  async stop(): Promise<void> {
    this.lifetime.abort();
    this.attempt.abort();
    this.setUp.breakOff();
    await this.installing;
    await this.queue;
    await this.disconnect();
  }

  async sendSettings(): Promise<void> {
    await this.queue;
    await this.client?.sendNotification("workspace/didChangeConfiguration", { settings: { bindnav: await serverSettings() } });
  }

  /** Sets the server up, or repairs it. A second call joins the first. */
  install(): Promise<void> {
    const work = async () => {
      const isThere = (await this.storage.working(this.lifetime.signal))?.isCurrent;
      if (!this.client) {
        this.status.settingUp();
      }
      if (isThere || (await this.setUp.run())) {
        await this.restart(true);
      } else if (!this.client) {
        this.status.notSetUp();
      }
    };
    const onFailure = (error: unknown) => {
      if (!this.lifetime.signal.aborted) {
        void (this.client ? this.failure.show(error) : this.fail(error));
      }
    };
    return (this.installing ??= work().catch(onFailure).finally(() => (this.installing = undefined)));
  }

  private async start(signal: AbortSignal, isAskedFor: boolean): Promise<void> {
    signal.throwIfAborted();
    this.failure.clear();
    this.status.starting();
    this.hoverWithoutServer?.dispose();
    this.offered = undefined;
    this.program = (await findProgram(signal)) ?? (await this.takeStoredProgram(signal));
    this.programChanged.fire();
    if (this.program === undefined) {
      return this.withoutServer(signal, isAskedFor);
    }
    this.log.info(`Starting ${this.program}`);
    await this.connection.start(this.program, signal);
    await vscode.commands.executeCommand("setContext", "bindnav.running", true);
  }

  /** One that is outdated or broken is made anew, since the user has agreed before. An outdated one serves meanwhile. */
  private async takeStoredProgram(signal: AbortSignal): Promise<string | undefined> {
    await this.storage.removeAbandoned();
    const stored = await this.storage.working(signal);
    if (stored?.isCurrent) {
      void this.storage.removeReplaced();
    } else if (this.storage.hasAny() && !this.hasTriedUpdate) {
      this.hasTriedUpdate = true;
      void this.install();
    }
    return stored?.program;
  }

  private async withoutServer(signal: AbortSignal, isAskedFor: boolean): Promise<void> {
    const packages = this.setUp.isDeclined ? [] : await nativePackages();
    const isOffered = isAskedFor || (!this.setUp.isDeclined && (await this.setUp.isWelcome(packages)));
    signal.throwIfAborted();
    this.log.info("No bindnav program was found.");
    if (this.installing) {
      this.status.settingUp();
    } else if (isOffered) {
      this.status.notSetUp();
      this.hoverWithoutServer = registerHoverWithoutServer(packages);
      this.offered = this.setUp.offer().then((isAccepted) => (isAccepted ? this.install() : undefined));
    } else {
      this.status.hide();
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
