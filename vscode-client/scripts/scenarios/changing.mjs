// Quick fixes and rename.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { withEditor } from "../editor.mjs";
import { write } from "./project.mjs";

export async function changing(project) {
  write(project, "typo.py", "from kiln import _core\n_core.fyre\n");
  await withEditor(project, { settings: { "files.refactoring.autoSave": false } }, async (editor) => {
    const { keyboard } = editor.page;
    await editor.go("typo.py", 2, 8);
    await editor.page.locator(".squiggly-warning").waitFor();
    await editor.command("Quick Fix...");
    await editor.shows(".action-widget .focused", "Change to");
    await keyboard.press("Enter");
    await editor.shows(".view-line", "_core.fire");
    await editor.isGone(".squiggly-warning");

    await editor.go("studio.py", 10, 18);
    await editor.command("bindnav: Rename Binding");
    await editor.shows(".quick-input-widget", "new name in Python");
    await keyboard.type("bake");
    await keyboard.press("Enter");
    await editor.shows(".view-line", "kiln.bake(");
    await editor.go("src/module.cpp", 17, 11);
    await editor.shows(".view-line", '"bake"');

    await keyboard.press("Control+Z");
    await editor.shows(".view-line", '"fire"');
    await editor.go("studio.py", 10, 18);
    await editor.shows(".view-line", "kiln.fire(");
    assert.match(readFileSync(join(project, "src/module.cpp"), "utf8"), /"fire"/);
  });
}
