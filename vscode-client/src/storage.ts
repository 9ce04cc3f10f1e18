// The server that the extension installs in its own storage.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import * as path from "node:path";
import type * as vscode from "vscode";
import { faultOf, onPath, run, SCRIPTS } from "./program";
import { selectedPython } from "./python";
import { executable } from "./spelling";

const UNFINISHED = "unfinished"; // a file in an environment, with the id of the process that is making it
const PYTHONS = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11", "py"];

const programIn = (environment: string) => path.join(environment, SCRIPTS, executable("bindnav"));
const remove = (folder: string) => rm(folder, { recursive: true, force: true, maxRetries: 5 }).catch(() => undefined);

/** Each installation has a folder of its own, such as `server-0.2.0-x1Yz`, so two windows never spoil each other's. */
export class Storage {
  private readonly folder: string;
  private readonly prefix: string;
  private readonly broken = new Set<string>(); // as after the Python that made them is removed

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.folder = context.globalStorageUri.fsPath;
    this.prefix = path.join(this.folder, `server-${context.extension.packageJSON.version}-`);
  }

  /** Whether the user has set one up before, which may be of an older extension or no longer run. */
  hasAny(): boolean {
    return this.environments().some(isFinished);
  }

  /** The program that runs, of this version of the extension or else of an older one. */
  async working(signal: AbortSignal): Promise<{ program: string; isCurrent: boolean } | undefined> {
    const finished = this.environments().filter(isFinished);
    for (const environment of [...finished.filter((each) => this.isCurrent(each)), ...finished.filter((each) => !this.isCurrent(each))]) {
      const fault = await faultOf(programIn(environment), signal);
      signal.throwIfAborted();
      if (!fault) {
        return { program: programIn(environment), isCurrent: this.isCurrent(environment) };
      }
      this.log.warn(`${programIn(environment)} ${fault}.`);
      this.broken.add(environment);
    }
    return undefined;
  }

  /** Those that a closed window has left half made. */
  async removeAbandoned(): Promise<void> {
    await Promise.all(this.environments().filter(isAbandoned).map(remove));
  }

  /** Once a current one runs. Another window may have a newer extension, or be making one. */
  async removeReplaced(): Promise<void> {
    const isOlder = (each: string) => !this.isCurrent(each) && each.localeCompare(this.prefix, "en", { numeric: true }) < 0;
    await Promise.all(this.environments().filter((each) => isFinished(each) && (isOlder(each) || this.broken.has(each))).map(remove));
  }

  /** Installs the wheel that ships with the extension. Only its dependencies come from a registry. */
  async install(signal: AbortSignal, report: (step: string) => void): Promise<void> {
    const python = await recentPython();
    mkdirSync(this.folder, { recursive: true });
    const environment = mkdtempSync(this.prefix);
    writeFileSync(path.join(environment, UNFINISHED), String(process.pid));
    const shipped = this.context.asAbsolutePath("dist");
    const wheels = readdirSync(shipped).filter((name) => name.endsWith(".whl")).map((name) => `${path.join(shipped, name)}[mcp]`);
    try {
      report("making a Python environment");
      await run(python, ["-I", "-m", "venv", environment], { signal });
      report("downloading its dependencies with pip");
      const pip = run(path.join(environment, SCRIPTS, executable("python")), ["-I", "-m", "pip", "install", "--no-input", ...wheels], { signal });
      pip.child.stdout?.on("data", (data: Buffer) => {
        const output = data.toString();
        this.log.info(output.trimEnd());
        const collected = /^Collecting ([\w.-]+)/m.exec(output);
        if (collected || output.includes("Installing collected")) {
          report(collected ? `downloading ${collected[1]}` : "installing");
        }
      });
      await pip;
      await rm(path.join(environment, UNFINISHED));
    } catch (error) {
      await remove(environment);
      this.log.error(String(error));
      throw new Error("The server could not be set up. It needs Python's venv module and a network; the log has the cause.", { cause: error });
    }
  }

  private environments(): string[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder).filter((name) => name.startsWith("server-")) : [];
    return names.map((name) => path.join(this.folder, name));
  }

  private isCurrent(environment: string): boolean {
    return environment.startsWith(this.prefix);
  }
}

function isFinished(environment: string): boolean {
  return !existsSync(path.join(environment, UNFINISHED));
}

function isAbandoned(environment: string): boolean {
  try {
    return !process.kill(Number(readFileSync(path.join(environment, UNFINISHED), "utf8")), 0);
  } catch (error) {
    return (error as { code?: string }).code === "ESRCH";
  }
}

async function recentPython(): Promise<string> {
  const candidates = [await selectedPython(), ...PYTHONS.flatMap(onPath)].filter((found) => found !== undefined);
  for (const python of candidates) {
    const check = run(python, ["-I", "-c", "import sys; sys.exit(sys.version_info < (3, 11))"]);
    if (await check.then(() => true, () => false)) {
      return python;
    }
  }
  const found = candidates.length > 0 ? `${candidates[0]} is older` : "none is on the path";
  throw new Error(`The server needs Python 3.11 or later, and ${found}. Install one, then run "bindnav: Set Up the Server".`);
}
