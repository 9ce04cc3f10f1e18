// Quick fixes, completion, stubs and rename.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { withEditor } from "../editor.mjs";
import { write } from "./project.mjs";

const NOT_UTF_8 = {
  "latin.py": (name) => Buffer.from(`import kiln\n"\xe9", kiln.${name}  # \x81\xff\n`, "latin1"),
  // Two characters in four bytes, so that the editor and the coding line disagree on the column.
  "japanese.py": (name) => Buffer.from(`# coding: shift_jis\nimport kiln\n"\x93\xa9\x8c\x7c", kiln.${name}\n`, "latin1"),
};

export async function changing(project) {
  Object.entries(NOT_UTF_8).forEach(([name, saved]) => write(project, name, saved("fire")));
  write(project, "table.py", "import kiln\nkiln.fire, 'fire'\n");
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

    await completesAndWritesStubs(editor, project);

    await editor.go("studio.py", 10, 37);
    await editor.command("bindnav: Rename Binding");
    await editor.shows(".notification-toast", "Not renamed: it is no binding");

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

    await renameKeepsBytes(editor, project);
  });
}

async function completesAndWritesStubs(editor, project) {
  const { keyboard } = editor.page;
  await editor.go("typo.py", 3, 1);
  await keyboard.type("_core.She");
  await editor.shows(".suggest-widget .focused", "Shelf");
  await keyboard.press("Tab");
  await keyboard.type("().add(");
  await editor.shows(".parameter-hints-widget", "glaze: str");
  await keyboard.press("Escape");
  await editor.command("bindnav: Write Stubs");
  await editor.shows(".notifications-toasts", "1 stub written");
  assert.match(readFileSync(join(project, "kiln/_core.pyi"), "utf8"), /def fire\(shelf: Shelf/);
  rmSync(join(project, "kiln/_core.pyi"));
  await editor.command("Notifications: Clear All Notifications");
}

/** The rename begins in one of the files, and the other is not open. */
async function renameKeepsBytes(editor, project) {
  const { keyboard } = editor.page;
  const rename = async (name) => {
    await editor.command("bindnav: Rename Binding");
    await editor.shows(".quick-input-widget", "new name in Python");
    await keyboard.type(name);
    await keyboard.press("Enter");
  };
  await editor.go("latin.py", 2, 12);
  await rename("sinter");
  await editor.shows(".view-line", "kiln.sinter");
  await editor.row("table.py:2").click();
  await editor.isAt("table.py", 2, "kiln.sinter, '".length + 1);
  await editor.shows(".sidebar", /string/);
  await editor.keep("review");
  // Only tabs are saved, and a changed file gets its tab a moment after the edit.
  await editor.shows(".tab.dirty", "japanese.py");
  await editor.shows(".tab.dirty", "__init__.py");
  await editor.command("File: Save All Files");
  for (const [name, saved] of Object.entries(NOT_UTF_8)) {
    await editor.until(() => readFileSync(join(project, name)).includes("sinter"));
    assert.deepEqual(readFileSync(join(project, name)), saved("sinter"));
  }

  // Unsaved text has lost its bytes already, and cannot be read again.
  write(project, "unsaved.py", NOT_UTF_8["latin.py"]("sinter"));
  await editor.go("unsaved.py", 1, 12);
  await keyboard.type(" ");
  await editor.go("studio.py", 10, 18);
  await rename("roast");
  await editor.shows(".notification-toast", "Not renamed: unsaved.py");
  await editor.shows(".view-line", "kiln.sinter(");
}
