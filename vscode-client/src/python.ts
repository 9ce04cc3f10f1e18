// What Microsoft's Python extension knows, if it is installed.
import * as path from "node:path";
import * as vscode from "vscode";

interface PythonExtension {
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
