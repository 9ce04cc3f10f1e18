// An application whose package `glaze` is installed, and on the index that uv.toml names.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { withEditor } from "../editor.mjs";
import { TOAST, WITHOUT_SERVER, write } from "./project.mjs";

/** From nothing to the C, with one click in a hover and two confirmations. */
export function newcomer(project) {
  return withEditor(project, { path: WITHOUT_SERVER }, async (editor) => {
    await editor.go("main.py", 2, 8);
    await editor.shows(".statusbar", "bindnav: set up");
    await editor.shows(TOAST, "It downloads");
    await editor.command("Show Editor Context Menu");
    await editor.shows(".monaco-menu", "Go to Native Implementation");
    await editor.keep("menu");
    await editor.page.keyboard.press("Escape");

    await editor.command("Show or Focus Hover");
    await editor.page.locator(".monaco-hover a", { hasText: "Go to Native Implementation" }).click();
    await editor.page.waitForTimeout(1000); // the command makes the offer anew
    await editor.click("Set Up");
    await editor.shows(TOAST, "Download it from 127.0.0.1");
    await editor.shows(".statusbar", "bindnav: ready for glaze");
    await editor.keep("offer");
    await editor.click("Fetch Source");
    await editor.isAt("native.c", 1, 18);
  });
}

/** The index fails at first. It then stops half-way through the download, until the file `go` is there. */
export function fetching(project) {
  write(project, "main.py", `${readFileSync(join(project, "main.py"), "utf8")}import json; json.dumps\n`);
  return withEditor(project, {}, async (editor) => {
    const { keyboard } = editor.page;
    await editor.go("main.py", 3, 20);
    await editor.command("bindnav: Explain");
    await editor.shows(".monaco-hover", "standard library");
    assert.equal(await editor.page.locator(TOAST, { hasText: "native source" }).count(), 0);

    await editor.go("main.py", 2, 8);
    await editor.command("Show or Focus Hover");
    await editor.shows(".monaco-hover", /Go to Native Implementation.*which has native code/s);
    await editor.keep("hover-offer");
    await editor.go("main.py", 2, 8);
    await keyboard.press("Alt+N");
    await editor.shows(TOAST, "Download it from");
    await editor.command("bindnav: Restart");
    await editor.click("Fetch Source");
    await editor.shows(TOAST, "Other Source");
    await editor.keep("failed-fetch");
    write(project, "mended", "");
    await editor.page.waitForTimeout(500);
    await editor.click("Retry");
    await editor.shows(TOAST, "Fetching the source");
    await editor.go("main.py", 2, 8);
    await keyboard.press("Alt+N");
    await editor.page.waitForTimeout(1000);
    assert.equal(await editor.page.locator(TOAST, { hasText: "Download it from" }).count(), 0);
    write(project, "go", "");
    await editor.isAt("native.c", 1, 18);
  });
}
