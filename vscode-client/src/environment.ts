// The native packages that a workspace's Python has, as far as the extension can tell with no server.
import { readdir, readFile } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { selectedPython } from "./python";

const USUAL_FOLDERS = [".venv", "venv", "env"];
const COMPILED = /^(\w+)\/[^,\n]*\.(?:so|pyd),/gm; // a row of a wheel's RECORD

const namesIn = (folder: string) => readdir(folder).catch((): string[] => []);

/** The names by which they are imported. */
export async function nativePackages(): Promise<string[]> {
  const python = await selectedPython();
  const folders = (vscode.workspace.workspaceFolders ?? []).flatMap(({ uri }) => USUAL_FOLDERS.map((name) => path.join(uri.fsPath, name)));
  const prefixes = [...folders, ...(python ? [path.dirname(python), path.dirname(path.dirname(python))] : [])];
  const sites = (await Promise.all(prefixes.map(sitesOf))).flat();
  return [...new Set((await Promise.all(sites.map(compiledIn))).flat())];
}

async function sitesOf(prefix: string): Promise<string[]> {
  const versions = (await namesIn(path.join(prefix, "lib"))).filter((name) => name.startsWith("python3"));
  return [...versions.map((name) => path.join("lib", name)), "Lib"].map((library) => path.join(prefix, library, "site-packages"));
}

async function compiledIn(site: string): Promise<string[]> {
  const names: string[] = [];
  for (const folder of (await namesIn(site)).filter((name) => name.endsWith(".dist-info"))) {
    const record = await readFile(path.join(site, folder, "RECORD"), "utf8").catch(() => "");
    names.push(...[...record.matchAll(COMPILED)].map(([, name]) => name));
  }
  return names;
}
