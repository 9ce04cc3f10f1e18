// Tests of the modules that need no editor.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { transformSync } from "esbuild";
import { page } from "./page.mjs";

function load(name) {
  const { code } = transformSync(readFileSync(new URL(`../src/${name}.ts`, import.meta.url), "utf8"), { loader: "ts" });
  return import(`data:text/javascript,${encodeURIComponent(code)}`);
}

const { executable, expanded } = await load("spelling");
const { asMarkdown } = await load("markdown");

test("a program on Windows ends in .exe once", () => {
  const names = ["bindnav", "bindnav.exe", "BINDNAV.EXE", "python3.12"].map((name) => executable(name, "win32"));
  assert.deepEqual(names, ["bindnav.exe", "bindnav.exe", "BINDNAV.EXE", "python3.12.exe"]);
  assert.equal(executable("bindnav", "linux"), "bindnav");
});

test("variables are expanded once, and unknown ones stay", () => {
  const variables = { folders: [{ name: "a", path: "/$&${userHome}" }, { name: "b", path: "/b" }], home: "/h", environment: { X: "x" } };
  assert.equal(expanded("${workspaceFolder}/bin", variables), "/$&${userHome}/bin");
  assert.equal(expanded("~/${env:X}~${workspaceFolder:b}${userHome}", variables), "/h/x~/b/h");
  assert.equal(expanded("${env:Y}${workspaceFolder:c}${file}", variables), "${env:Y}${workspaceFolder:c}${file}");
});

test("a sentence cannot make a link or a picture", () => {
  assert.equal(asMarkdown("`a_b` in ![x](y)\n<b>"), "`a_b` in \\!\\[x\\]\\(y\\) \\<b\\>");
});

test("the page links its pictures where they are published, and else has none", () => {
  const readme = readFileSync(new URL("../README.md", import.meta.url), "utf8");
  assert.equal(page(readme, "https://example.org/m").match(/!\[.+\]\(https:\/\/example.org\/m\/\w+\.png\)/g).length, 4);
  assert.doesNotMatch(page(readme, undefined), /\.png/);
});
