// Preparing the folder that a scenario opens.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";

const folders = process.env.PATH.split(delimiter);
export const BINDNAV = folders.map((folder) => join(folder, "bindnav")).find(existsSync);
export const WITHOUT_SERVER = folders.filter((folder) => !existsSync(join(folder, "bindnav"))).join(delimiter);
export const TOAST = ".notification-toast";

export function write(project, name, text, mode = 0o644) {
  mkdirSync(dirname(join(project, name)), { recursive: true });
  writeFileSync(join(project, name), text, { mode });
}

export function configure(project, settings) {
  write(project, ".vscode/settings.json", JSON.stringify(settings));
}
