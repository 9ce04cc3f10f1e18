// The user's settings, as the server wants them.
import { homedir } from "node:os";
import * as vscode from "vscode";
import { selectedPython } from "./python";
import { expanded } from "./spelling";

export function withVariables(text: string): string {
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ name, uri }) => ({ name, path: uri.fsPath }));
  return expanded(text, { folders, home: homedir(), environment: process.env });
}

/** A value of the wrong type goes as it is, and the server says what is wrong with it. */
function asPaths(value: unknown): unknown {
  if (Array.isArray(value)) {
    return value.map(asPaths);
  }
  return typeof value === "string" ? withVariables(value) : value;
}

export async function serverSettings(): Promise<Record<string, unknown>> {
  const settings = vscode.workspace.getConfiguration("bindnav");
  return {
    ...Object.fromEntries(["exclude", "include", "patterns", "select", "ignore"].map((key) => [key, settings.get(key)])),
    "extra-roots": asPaths(settings.get("extraRoots")),
    "python-paths": asPaths(settings.get("pythonPaths")),
    "python-environment": asPaths(settings.get("pythonEnvironment")) || (await selectedPython()) || "",
  };
}
