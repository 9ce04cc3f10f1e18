// Preparing the folder that a scenario opens.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export function write(project, name, text, mode = 0o644) {
  mkdirSync(dirname(join(project, name)), { recursive: true });
  writeFileSync(join(project, name), text, { mode });
}

export function configure(project, settings) {
  write(project, ".vscode/settings.json", JSON.stringify(settings));
}
