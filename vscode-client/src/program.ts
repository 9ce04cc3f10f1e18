// Finding the server, and setting one up.
import { execFile } from "node:child_process";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

const run = promisify(execFile);
const windows = process.platform === "win32";
const scripts = windows ? "Scripts" : "bin";
const executable = (name: string) => (windows ? `${name}.exe` : name);

export interface PythonExtension {
  environments: {
    getActiveEnvironmentPath(): { path: string };
    onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
  };
}

export async function pythonExtension(): Promise<PythonExtension | undefined> {
  // A workspace can select an environment inside itself, and so choose what is run.
  const extension = vscode.workspace.isTrusted ? vscode.extensions.getExtension<PythonExtension>("ms-python.python") : undefined;
  return extension?.activate().then(undefined, () => undefined);
}

export async function selectedPython(): Promise<string | undefined> {
  const selected = (await pythonExtension())?.environments?.getActiveEnvironmentPath().path;
  return selected && path.isAbsolute(selected) ? selected : undefined;
}

function onPath(name: string): string[] {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return folders.map((folder) => path.join(folder, executable(name))).filter(existsSync);
}

function ownEnvironment(context: vscode.ExtensionContext): string {
  return path.join(context.globalStorageUri.fsPath, `server-${context.extension.packageJSON.version}`);
}

export async function findServer(context: vscode.ExtensionContext): Promise<string | undefined> {
  const settings = vscode.workspace.getConfiguration("bindnav");
  const chosen = vscode.workspace.isTrusted ? settings.get<string>("path") : settings.inspect<string>("path")?.globalValue;
  if (chosen) {
    const base = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath : undefined;
    const program = onPath(chosen)[0] ?? path.resolve(base ?? homedir(), chosen.replace(/^~(?=[/\\])/, homedir()));
    if (!existsSync(program)) {
      throw new Error(`The setting bindnav.path names ${program}, which does not exist. Correct it, or clear it.`);
    }
    return program;
  }
  const python = await selectedPython();
  const folders = python ? [path.dirname(python), path.join(path.dirname(python), scripts)] : [];
  const beside = (folder: string) => path.join(folder, executable("bindnav"));
  return [...folders.map(beside), ...onPath("bindnav"), beside(path.join(ownEnvironment(context), scripts))].find(existsSync);
}

async function recentPython(): Promise<string> {
  const names = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11", "py"];
  const candidates = [await selectedPython(), ...names.flatMap(onPath)].filter((found) => found !== undefined);
  for (const python of candidates) {
    const check = run(python, ["-I", "-c", "import sys; sys.exit(sys.version_info < (3, 11))"]);
    if (await check.then(() => true, () => false)) {
      return python;
    }
  }
  const found = candidates.length > 0 ? `${candidates[0]} is older` : "none is on the path";
  throw new Error(`The server needs Python 3.11 or later, and ${found}. Install one, then run "bindnav: Restart".`);
}

/** Installs the wheel that ships with the extension. Only its dependencies come from a registry. */
export async function setUpServer(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): Promise<void> {
  const python = await recentPython();
  const environment = ownEnvironment(context);
  const shipped = context.asAbsolutePath("dist");
  const wheels = readdirSync(shipped).filter((name) => name.endsWith(".whl")).map((name) => path.join(shipped, name));
  try {
    await run(python, ["-I", "-m", "venv", "--clear", environment]);
    const { stdout } = await run(path.join(environment, scripts, executable("python")), ["-I", "-m", "pip", "install", ...wheels]);
    log.info(stdout);
  } catch (error) {
    rmSync(environment, { recursive: true, force: true });
    log.error(String(error));
    throw new Error("The server could not be set up. The log has the cause; Python's venv module and a network are needed.", { cause: error });
  }
}
