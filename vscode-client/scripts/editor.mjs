// A real VS Code without a display: code-server, driven in Chromium.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { chromium } from "playwright-core";

const here = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const PATIENCE = 1000 * Number(process.env.BINDNAV_PATIENCE ?? 180);
const GLANCE = 5000;
const QUIET = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: false },
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
};

/** Installs a second extension, which runs a Python language server as the user's own would. */
function addPythonServer(extensions) {
  const folder = join(extensions, "test.python-server-1.0.0");
  cpSync(here("python-server/package.json"), join(folder, "package.json"));
  buildSync({ entryPoints: [here("python-server/extension.mjs")], outfile: join(folder, "main.js"), bundle: true, platform: "node", external: ["vscode"] });
}

export function launchBrowser() {
  return chromium.launch({ executablePath: execFileSync("which", ["chromium"]).toString().trim() });
}

/** `stored` has programs by their paths in the extension's storage, which are put there as links. */
export async function withEditor(folder, options, use) {
  const { path = process.env.PATH, besidePython = false, isTrusted = true, settings = {}, stored = {}, viewport = { width: 1280, height: 760 } } = options;
  const scratch = mkdtempSync(join(tmpdir(), "bindnav-code-"));
  const tools = join(process.env.BINDNAV_EDITORS, "code", "bin");
  // VSCODE_CLI keeps the editor from asking a login shell for its path.
  const spawning = { env: { ...process.env, VSCODE_CLI: "1", PATH: tools + delimiter + path, EXTENSIONS_GALLERY: "{}" } };
  const entry = [join(tools, "code-server"), "--config", join(scratch, "config.yaml")];
  const folders = ["--user-data-dir", join(scratch, "data"), "--extensions-dir", join(scratch, "extensions")];
  mkdirSync(join(scratch, "data/User"), { recursive: true });
  writeFileSync(join(scratch, "data/User/settings.json"), JSON.stringify({ ...QUIET, ...settings }));
  const storage = join(scratch, "data/User/globalStorage/bindnav.bindnav");
  for (const [name, program] of Object.entries(stored)) {
    mkdirSync(dirname(join(storage, name)), { recursive: true });
    symlinkSync(program, join(storage, name));
  }
  if (besidePython) {
    addPythonServer(join(scratch, "extensions"));
  }
  execFileSync(entry[0], [...entry.slice(1), ...folders, "--install-extension", here("../bindnav.vsix")], spawning);
  const flags = `--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy${isTrusted ? " --disable-workspace-trust" : ""}`;
  const server = spawn(entry[0], [...entry.slice(1), ...folders, ...flags.split(" ")], { ...spawning, detached: true });
  const browser = await launchBrowser();
  const page = await browser.newPage({ viewport });
  try {
    const address = await new Promise((resolve, reject) => {
      server.stdout.on("data", (data) => /http:\/\/127\.0\.0\.1:\d+/.exec(data)?.forEach(resolve));
      server.on("exit", () => reject(new Error("code-server ended")));
    });
    page.setDefaultTimeout(PATIENCE);
    await page.route((url) => url.hostname !== "127.0.0.1", (route) => route.abort());
    await page.goto(`${address}/?folder=${encodeURIComponent(folder)}`);
    await page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
    await use(new Editor(page, storage));
  } catch (error) {
    await page.screenshot({ path: join(tmpdir(), "bindnav-failure.png") });
    throw error;
  } finally {
    await browser.close();
    process.kill(-server.pid, "SIGKILL");
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}

class Editor {
  constructor(page, storage) {
    this.page = page;
    this.storage = storage;
  }

  isGone(selector, text) {
    return this.page.locator(selector, { hasText: text }).first().waitFor({ state: "hidden" });
  }

  click(button) {
    return this.page.getByRole("button", { name: button, exact: true }).first().click();
  }

  shows(selector, text) {
    return this.page.locator(selector, { hasText: text }).first().waitFor();
  }

  /** Of a side view. */
  row(label, description = "") {
    const named = this.page.locator(".label-name", { hasText: new RegExp(`(^| )${label}$`) });
    return this.page.locator(".sidebar .monaco-list-row", { has: named, hasText: description }).first();
  }

  /** The list does not follow what loads after it has opened, so it is opened again until it has the row. */
  async pick(typed, row) {
    const { keyboard } = this.page;
    const found = this.page.locator(".quick-input-list .monaco-list-row.focused", { hasText: row });
    const attempt = async () => {
      await keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(typed, { timeout: GLANCE });
      await found.waitFor({ timeout: GLANCE });
      return true;
    };
    await this.until(() => attempt().catch(() => keyboard.press("Escape")));
    await keyboard.press("Enter");
  }

  /** In a list that is open already. */
  choose(row) {
    return this.page.locator(".quick-input-list .monaco-list-row", { hasText: row }).first().click();
  }

  async until(condition) {
    const deadline = Date.now() + PATIENCE;
    while (!(await condition())) {
      assert(Date.now() < deadline, `still not ${condition}`);
      await this.page.waitForTimeout(200);
    }
  }

  /** A screenshot to look at, in the system's folder for temporary files. */
  keep(name) {
    return this.page.screenshot({ path: join(tmpdir(), `bindnav-${name}.png`) });
  }

  command(title) {
    return this.pick(`>${title}`, title);
  }

  async go(file, line, column) {
    const name = file.split("/").at(-1);
    await this.pick(`${file}:${line}:${column}`, name);
    await this.isAt(name, line, column);
  }

  async isAt(name, line, column) {
    await this.shows(".tab.active", name);
    await this.shows(".statusbar", new RegExp(`Ln ${line}, Col ${column}(?!\\d)`));
  }
}
