// Finding the server, setting it up, and waiting for it.
import assert from "node:assert/strict";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { withEditor } from "../editor.mjs";
import { BINDNAV, configure, TOAST, WITHOUT_SERVER, write } from "./project.mjs";

const script = (project, name, body) => write(project, name, `#!/bin/sh\n${body}\n`, 0o755);

async function jumps(editor) {
  await editor.go("studio.py", 10, 18);
  await editor.shows(".statusbar", "bindnav: 9 bindings");
  await editor.page.keyboard.press("Alt+N");
  await editor.isAt("shelf.cpp", 11, 5);
}

/** The log says so after the extension has decided whether to offer one. */
async function findsNoServerInSilence(editor) {
  await editor.command("bindnav: Show Log");
  await editor.shows(".part.panel", /No.bindnav.program/);
  await editor.page.waitForTimeout(1000);
  assert.equal(await editor.page.locator(TOAST, { hasText: "bindnav" }).count(), 0);
}

export function setUp(project) {
  return withEditor(project, { path: WITHOUT_SERVER }, async (editor) => {
    await editor.go("studio.py", 10, 18);
    await editor.shows(TOAST, "It downloads");
    await editor.click("Set Up");
    await editor.shows(TOAST, /Setting up.*downloading/);
    await editor.keep("set-up");
    await editor.click("Cancel");
    await editor.until(() => readdirSync(editor.storage).length === 0);

    await editor.command("bindnav: Set Up the Server");
    await editor.shows(TOAST, /Setting up.*downloading/);
    await editor.page.reload();
    await editor.shows(TOAST, "It downloads");
    await editor.click("Set Up");
    await editor.shows(TOAST, "Setting up");
    await editor.command("bindnav: Set Up the Server");
    await jumps(editor);
    await editor.until(() => readdirSync(editor.storage).length === 1);

    // As when the Python that made it is removed
    const [broken] = readdirSync(editor.storage);
    readdirSync(join(editor.storage, broken, "bin")).filter((name) => name.startsWith("python")).forEach((name) => rmSync(join(editor.storage, broken, "bin", name)));
    await editor.command("bindnav: Restart");
    await editor.until(() => !existsSync(join(editor.storage, broken)));
    await jumps(editor);
  });
}

export function update(project) {
  return withEditor(project, { path: WITHOUT_SERVER, stored: { "server-0.1.0/bin/bindnav": BINDNAV } }, async (editor) => {
    await jumps(editor);
    await editor.until(() => !existsSync(join(editor.storage, "server-0.1.0")));
    await jumps(editor);
  });
}

export function declining(project) {
  rmSync(join(project, "src"), { recursive: true });
  return withEditor(project, { path: WITHOUT_SERVER }, async (editor) => {
    await editor.go("studio.py", 10, 18);
    await findsNoServerInSilence(editor);
    await editor.go("studio.py", 10, 18);
    await editor.page.keyboard.press("Alt+N");
    await editor.click("Don't Ask Again");

    write(project, "oven.cpp", "");
    await editor.page.waitForTimeout(3000); // the editor stores the choice after a moment
    await editor.page.reload();
    await editor.shows(".tab.active", "studio.py");
    await findsNoServerInSilence(editor);
  });
}

export function wrongPath(project) {
  script(project, "tools/mute", "exec sleep 600");
  script(project, "tools/deaf", `[ "$1" = serve ] && exec sleep 600; exec "${BINDNAV}" "$@"`);
  script(project, "tools/good", `exec "${BINDNAV}" "$@"`);
  configure(project, { "bindnav.path": "src" });
  return withEditor(project, {}, async (editor) => {
    await editor.command("bindnav: Trace");
    await editor.shows(TOAST, "open a file");
    await editor.go("studio.py", 10, 18);
    await editor.shows(TOAST, /bindnav.path names .*src, which is a folder/);
    configure(project, { "bindnav.path": "python3" });
    await editor.shows(TOAST, "is another program (Python 3");
    assert.equal(await editor.page.locator(`${TOAST} .codicon-error`).count(), 1);
    await editor.keep("wrong-path");
    await editor.click("Open Setting");
    await editor.shows(".settings-editor", "The bindnav program");
    await editor.page.keyboard.press("Escape");

    configure(project, { "bindnav.path": "${workspaceFolder}/tools/none" });
    await editor.shows(TOAST, `${project}/tools/none, which does not exist`);
    for (const hanging of ["mute", "deaf"]) {
      configure(project, { "bindnav.path": `tools/${hanging}` });
      await editor.shows(".statusbar", "bindnav: indexing");
      await editor.isGone(TOAST);
      await editor.command("bindnav: Restart");
      configure(project, { "bindnav.path": "${workspaceFolder}/tools/good" });
      await editor.page.locator(".statusbar", { hasText: "9 bindings" }).waitFor({ timeout: 25_000 }); // before it would give up
    }
    await jumps(editor);
  });
}

/** The server starts only once the file `go` is there. It then has enough files to report its progress. */
export function waiting(project) {
  script(project, "tools/slow", `while [ "$1" = serve ] && [ ! -e "${project}/go" ]; do sleep 0.1; done; exec "${BINDNAV}" "$@"`);
  configure(project, { "bindnav.path": "tools/slow" });
  for (let number = 0; number < 300; number++) {
    write(project, `many/use${number}.py`, `import kiln\n${"kiln.fire(kiln.Shelf(), 2)\n".repeat(200)}`);
  }
  return withEditor(project, {}, async (editor) => {
    await editor.go("studio.py", 10, 18);
    await editor.shows(".statusbar", "bindnav: indexing");
    await editor.page.keyboard.press("Alt+N");
    await editor.shows(TOAST, "Waiting for bindnav");
    await editor.keep("waiting");
    await editor.go("setup.py", 1, 1);
    await editor.isGone(TOAST, "Waiting for bindnav");
    write(project, "go", "");
    await editor.shows(".statusbar", /bindnav: .*\d+%/);
    assert.equal(await editor.page.locator(".statusbar-item:visible", { hasText: "bindnav" }).count(), 1);
    await editor.keep("progress");
    await editor.shows(".statusbar-item", /9 bindings$/);
    assert.equal(await editor.page.locator(".tab", { hasText: "shelf.cpp" }).count(), 0);
  });
}

export function untrusted(project) {
  script(project, "tools/bindnav", `touch "${project}/ran"; exec "${BINDNAV}" "$@"`);
  configure(project, { "bindnav.path": "tools/bindnav" });
  const settings = { "bindnav.path": "${workspaceFolder}/tools/bindnav" };
  return withEditor(project, { isTrusted: false, settings }, async (editor) => {
    await editor.shows(".statusbar", "Restricted Mode");
    await jumps(editor);
    assert(!existsSync(join(project, "ran")));
  });
}
