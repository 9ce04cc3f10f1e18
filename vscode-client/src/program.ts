// Finding the user's own bindnav program, and making sure that it is one.
import { execFile } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { selectedPython } from "./python";
import { withVariables } from "./settings";
import { executable } from "./spelling";

export const run = promisify(execFile);
export const SCRIPTS = process.platform === "win32" ? "Scripts" : "bin";
export const PATIENCE = 30; // seconds for a first answer, which from a cold network disk takes ten

export class WrongPath extends Error {
  constructor(program: string, fault: string) {
    super(`The setting bindnav.path names ${program}, which ${fault}. Name the bindnav program, or clear the setting.`);
  }
}

export function onPath(name: string): string[] {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return folders.map((folder) => path.join(folder, executable(name))).filter(existsSync);
}

/** The one that the setting names, or else that of the selected Python, or else the first on the path. */
export async function findProgram(signal: AbortSignal): Promise<string | undefined> {
  const chosen = chosenProgram();
  if (chosen) {
    const fault = await faultOf(chosen, signal);
    if (fault) {
      throw new WrongPath(chosen, fault);
    }
    return chosen;
  }
  const python = await selectedPython();
  const folders = python ? [path.dirname(python), path.join(path.dirname(python), SCRIPTS)] : [];
  return [...folders.map((folder) => path.join(folder, executable("bindnav"))), ...onPath("bindnav")].find(existsSync);
}

/** In an untrusted workspace only the user's own setting counts, and only if it does not lead into the workspace. */
function chosenProgram(): string | undefined {
  const { isTrusted, workspaceFolders } = vscode.workspace;
  const settings = vscode.workspace.getConfiguration("bindnav");
  const written = String((isTrusted ? settings.get("path") : settings.inspect("path")?.globalValue) ?? "").trim();
  if (!written || (!isTrusted && written.includes("${workspaceFolder"))) {
    return undefined;
  }
  const name = withVariables(written);
  const whole = path.resolve((isTrusted && workspaceFolders?.[0]?.uri.fsPath) || homedir(), name);
  const candidates = path.basename(name) === name ? onPath(name) : [];
  return [...candidates, executable(whole)].find(existsSync) ?? whole;
}

/** It is asked for its version, since a Python that is given `serve` would run a file of that name. */
export async function faultOf(program: string, signal: AbortSignal): Promise<string | undefined> {
  if (!existsSync(program)) {
    return "does not exist";
  }
  if (statSync(program).isDirectory()) {
    return "is a folder";
  }
  try {
    const { stdout } = await run(program, ["--version"], { signal, timeout: PATIENCE * 1000, killSignal: "SIGKILL" });
    return /^bindnav\b/m.test(stdout) ? undefined : `is another program (${stdout.trim().split("\n")[0].slice(0, 60) || "it prints no version"})`;
  } catch (error) {
    const { killed, code } = error as { killed?: boolean; code?: string | number };
    return killed ? `gives no answer within ${PATIENCE} seconds` : `fails to run (${typeof code === "number" ? `status ${code}` : code})`;
  }
}
