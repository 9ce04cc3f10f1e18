// Jumps, trees and explanations.
import assert from "node:assert/strict";
import { withEditor } from "../editor.mjs";
import { configure, write } from "./project.mjs";

export async function navigation(project) {
  configure(project, {});
  await withEditor(project, { besidePython: true }, (editor) => jumpAround(editor, project));
}

async function jumpAround(editor, project) {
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
  await editor.row("fire", "implementation").click();
  await editor.isAt("shelf.cpp", 11, 5);

  await editor.command("bindnav: Callers");
  await editor.row("celadon_batch", "python").click();
  await editor.isAt("studio.py", 4, 5);

  await editor.go("studio.py", 2, 1);
  await editor.command("bindnav: Trace");
  await editor.shows(".quick-input-widget", "a kernel from a profile");
  await editor.page.locator(".quick-input-box input").fill("_ZN5Shelf3addESs");
  await keyboard.press("Enter");
  await editor.row("Shelf::add", "function").waitFor();

  await editor.go("studio.py", 10, 12);
  for (const _ of "kiln.fire") {
    await keyboard.press("Shift+ArrowRight");
  }
  await editor.command("bindnav: Callers");
  await editor.row("celadon_batch", "python").waitFor();

  await editor.go("studio.py", 10, 18);
  await editor.command("bindnav: Trace Backward");
  await editor.shows(".monaco-hover", "No derivative is seen");

  await editor.go("studio.py", 9, 18);
  await editor.command("bindnav: Explain");
  await editor.shows(".monaco-hover", "append is plain Python, or from a library that is not in the workspace.");

  await editor.go("src/module.cpp", 1, 1);
  await keyboard.press("Enter");
  await editor.go("studio.py", 8, 22);
  await keyboard.press("F12");
  await editor.isAt("module.cpp", 15, 13);

  await editor.command("View: Close All Editors");
  await editor.page.getByRole("button", { name: "Don't Save" }).click();
  configure(project, { "bindnav.exclude": ["src"] });
  await editor.shows(".statusbar", "bindnav: no native code found");
  await editor.go("studio.py", 10, 18);
  await editor.command("bindnav: Explain");
  await editor.shows(".monaco-hover", "appears in src/module.cpp, which the exclude setting leaves out");
  await editor.go("src/module.cpp", 17, 11);
  await editor.command("bindnav: Explain");
  await editor.shows(".monaco-hover", "left out by the exclude setting");
}

export async function languages(project) {
  write(project, "kiln/_dip.pyx", "from _glaze import mix\ncdef int stir(): pass\ndef dip(): stir(); mix()\n");
  write(project, "src/lib.rs", "#[pymodule] mod _glaze {\n#[pyfunction] fn mix() {} }\n");
  await withEditor(project, {}, inCythonAndRust);
}

async function inCythonAndRust(editor) {
  const { keyboard } = editor.page;
  await editor.shows(".statusbar", /bindnav: \d+ bindings/);
  await editor.go("kiln/_dip.pyx", 3, 12);
  await keyboard.press("F12");
  await editor.isAt("_dip.pyx", 2, 10);
  await editor.shows(".statusbar", "Cython (bindnav)");
  await editor.page.locator(".view-line span span:not(.mtk1)", { hasText: /^cdef$/ }).waitFor();
  await keyboard.press("Control+/");
  await editor.shows(".view-line", /#.cdef/);
  await editor.keep("cython");
  await keyboard.press("Control+Z");

  await editor.go("kiln/_dip.pyx", 3, 20);
  await keyboard.press("F12");
  await editor.isAt("lib.rs", 2, 18);
  await editor.command("Peek References");
  await editor.shows(".peekview-widget", "_dip.pyx");
}

/** A tree that is deep and cut, through an edit and a restart. */
export function trees(project) {
  const calls = (count, next) => [...Array(count).keys()].map((number) => `void launch_stage_${number}() { ${next(number)} }`);
  const chain = calls(12, (number) => (number > 0 ? `launch_stage_${number - 1}();` : "heat_kernel<<<1, 1>>>();"));
  write(project, "src/heat.cu", ["__global__ void heat_kernel() {}", ...chain, 'PYBIND11_MODULE(_heat, m) { m.def("heat", &launch_stage_11); }'].join("\n"));
  write(project, "oven.py", `import _heat\n_heat.heat\n${[...Array(12).keys()].map((number) => `def use${number}(): _heat.heat()\n`).join("")}`);
  return withEditor(project, {}, async (editor) => {
    await editor.go("oven.py", 2, 8);
    await editor.command("bindnav: Trace");
    const name = await editor.row("heat_kernel", "kernel").locator(".label-name").boundingBox();
    const bar = await editor.page.locator(".part.sidebar").boundingBox();
    assert(name.x + name.width < bar.x + bar.width * 0.7, "the deepest name has no room");
    await editor.keep("deep-tree");

    await editor.go("src/heat.cu", 1, 1);
    await editor.page.keyboard.press("Enter");
    await editor.row("heat_kernel", "kernel, src/heat.cu:2").click();
    await editor.isAt("heat.cu", 2, 17);

    await editor.go("oven.py", 2, 8);
    await editor.command("bindnav: Callers");
    await editor.row("use0", "python").waitFor();
    await editor.command("bindnav: Restart");
    await editor.shows(".statusbar", /bindnav: \d+ bindings/);
    await editor.row("more").click();
    await editor.row("use11", "python").waitFor();
  });
}

export async function notebooks(project) {
  const cell = (source) => ({ cell_type: "code", source, metadata: {}, outputs: [], execution_count: null });
  const cells = [cell("%load_ext autoreload\nimport kiln as k"), { cell_type: "markdown", source: "Firing", metadata: {} }, cell("%timeit k.fir")];
  write(project, "glazes.ipynb", JSON.stringify({ cells, metadata: { language_info: { name: "python" } }, nbformat: 4, nbformat_minor: 4 }));
  await withEditor(project, {}, inCellsAndUntitled);
}

async function inCellsAndUntitled(editor) {
  const { keyboard } = editor.page;
  const clickBehind = (text) => editor.page.locator(".notebook-editor .view-line", { hasText: text }).click();
  await editor.pick("glazes.ipynb", "glazes.ipynb");
  await editor.shows(".statusbar", "bindnav: 9 bindings");
  await clickBehind("k.fir");
  await keyboard.type("e");
  await keyboard.press("F12");
  await editor.isAt("module.cpp", 17, 10);
  await editor.command("Peek References");
  await editor.shows(".peekview-widget", "glazes.ipynb");
  await keyboard.press("Escape");

  await editor.pick("glazes.ipynb", "glazes.ipynb");
  await clickBehind("k.fire");
  await keyboard.press("Alt+N");
  await editor.isAt("shelf.cpp", 11, 5);

  await keyboard.press("Control+Alt+N");
  await editor.shows(".tab.active", "Untitled-1");
  await editor.command("Change Language Mode");
  await editor.page.getByPlaceholder("Select Language Mode").waitFor();
  await keyboard.type("python");
  await editor.shows(".quick-input-list .monaco-list-row.focused", "Python");
  await keyboard.press("Enter");
  await editor.shows(".statusbar", "Python");
  await keyboard.type("import kiln; kiln.Shelf");
  await keyboard.press("F12");
  await editor.isAt("module.cpp", 12, 25);
}

/** The extension's page, its walkthrough, and its server for agents. */
export function welcome(project) {
  const viewport = { width: 1600, height: 900 }; // a narrow walkthrough shows no pictures
  return withEditor(project, { viewport, settings: { "chat.disableAIFeatures": false } }, async (editor) => {
    const isLoaded = (picture) => picture.evaluate((image) => image.decode().then(() => image.naturalWidth > 0));
    await editor.go("studio.py", 10, 18);
    await editor.shows(".statusbar", "bindnav: 9 bindings");
    await editor.command("MCP: List Servers");
    await editor.choose("bindnav");
    await editor.choose("Start Server"); // which opens its output
    await editor.shows(".part.panel", /Discovered.9.tools/);

    await editor.command("View: Toggle Panel Visibility");
    await editor.command("Welcome: Open Walkthrough");
    await editor.choose("Get started with bindnav");
    await editor.page.locator(".getting-started-step", { hasText: "Jump to the native code" }).click();
    assert(await isLoaded(editor.page.locator(".getting-started-media img[alt^='Python on the left']:visible")));
    await editor.keep("walkthrough");

    await editor.page.locator(".activitybar .codicon-extensions-view-icon").click();
    await editor.page.locator(".extension-list-item", { hasText: "bindnav" }).first().click();
    const readme = editor.page.frameLocator("iframe.webview").last().frameLocator("iframe");
    await readme.locator("td", { hasText: "bindnav: Rename Binding" }).waitFor();
    assert(!(await Promise.all((await readme.locator("img").all()).map(isLoaded))).includes(false));
    await editor.keep("page");
  });
}
