// node test.mjs SCENARIO PROJECT, where PROJECT is a copy of the example, or one with a package. tests/editors runs this.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { withEditor } from "./editor.mjs";

const [scenario, project] = process.argv.slice(2);

function configure(settings) {
  mkdirSync(join(project, ".vscode"), { recursive: true });
  writeFileSync(join(project, ".vscode/settings.json"), JSON.stringify(settings));
}

async function navigation(editor) {
  const { keyboard } = editor.page;
  await editor.go("studio.py", 13, 3);
  await editor.shows(".statusbar", "bindnav: 9 bindings");
  await editor.shows(".statusbar", "jedi is running");
  await keyboard.press("F12");
  await editor.isAt("studio.py", 4, 5);

  await editor.go("studio.py", 8, 22);
  await keyboard.press("F12");
  await editor.isAt("module.cpp", 14, 13);

  await editor.page.locator(".codelens-decoration a", { hasText: "2 Python uses" }).last().click();
  await editor.shows(".peekview-widget", "studio.py");
  await keyboard.press("Escape");

  await editor.go("studio.py", 10, 18);
  await keyboard.press("Alt+N");
  await editor.isAt("shelf.cpp", 11, 5);

  await editor.command("Peek References");
  await editor.shows(".peekview-widget", "studio.py");
  await keyboard.press("Escape");

  await editor.go("studio.py", 10, 18);
  await editor.command("Show or Focus Hover");
  await editor.shows(".monaco-hover", "Heats the shelf");
  await keyboard.press("Escape");

  await editor.command("bindnav: Trace");
  await editor.page.locator(".sidebar .monaco-list-row", { hasText: "implementation: fire" }).click();
  await editor.isAt("shelf.cpp", 11, 5);

  await editor.command("bindnav: Callers");
  await editor.page.locator(".sidebar .monaco-list-row", { hasText: "python: celadon_batch" }).click();
  await editor.isAt("studio.py", 4, 5);

  await editor.go("studio.py", 9, 18);
  await editor.command("bindnav: Explain");
  await editor.shows(".notification-toast", "plain Python");

  await editor.go("src/module.cpp", 1, 1);
  await keyboard.press("Enter");
  await editor.go("studio.py", 8, 22);
  await keyboard.press("F12");
  await editor.isAt("module.cpp", 15, 13);

  await editor.command("View: Close All Editors");
  await editor.page.getByRole("button", { name: "Don't Save" }).click();
  configure({ "bindnav.exclude": ["src"] });
  await editor.shows(".statusbar", "bindnav: 0 bindings");
  configure({ "bindnav.path": "/no/such/bindnav" });
  await editor.shows(".notification-toast", "which does not exist");
}

async function languages(editor) {
  const { keyboard } = editor.page;
  await editor.shows(".statusbar", /bindnav: \d+ bindings/);
  await editor.go("kiln/_dip.pyx", 3, 12);
  await keyboard.press("F12");
  await editor.isAt("_dip.pyx", 2, 10);

  await editor.go("kiln/_dip.pyx", 3, 20);
  await keyboard.press("F12");
  await editor.isAt("lib.rs", 2, 18);
  await editor.command("Peek References");
  await editor.shows(".peekview-widget", "_dip.pyx");
}

async function packages(editor) {
  await editor.go("main.py", 2, 8);
  await editor.shows(".statusbar", "bindnav: 0 bindings");
  await editor.command("bindnav: Go to Native Implementation");
  await editor.page.getByRole("button", { name: "Fetch Source" }).click();
  await editor.shows(".notifications-toasts", "glaze 1.0 is in");
  await editor.go("main.py", 2, 8);
  await editor.command("bindnav: Go to Native Implementation");
  await editor.isAt("native.c", 1, 18);
}

async function setUp(editor) {
  await editor.go("studio.py", 10, 18);
  await editor.page.getByRole("button", { name: "Set Up" }).click();
  await editor.shows(".statusbar", "bindnav: 9 bindings");
  await editor.command("bindnav: Go to Native Implementation");
  await editor.isAt("shelf.cpp", 11, 5);
}

configure({});
if (scenario === "navigation") {
  await withEditor(project, { besidePython: true }, navigation);
} else if (scenario === "languages") {
  writeFileSync(join(project, "kiln/_dip.pyx"), "from _glaze import mix\ncdef int stir(): pass\ndef dip(): stir(); mix()\n");
  writeFileSync(join(project, "src/lib.rs"), "#[pymodule] mod _glaze {\n#[pyfunction] fn mix() {} }\n");
  await withEditor(project, {}, languages);
} else if (scenario === "packages") {
  await withEditor(project, {}, packages);
} else {
  const withoutServer = process.env.PATH.split(delimiter).filter((folder) => !existsSync(join(folder, "bindnav")));
  await withEditor(project, { path: withoutServer.join(delimiter) }, setUp);
}
console.log("passed");
