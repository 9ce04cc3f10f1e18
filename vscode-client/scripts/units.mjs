// Tests of the modules that need no editor.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { transformSync } from "esbuild";
import { page } from "./page.mjs";

function load(name) {
  const { code } = transformSync(readFileSync(new URL(`../src/${name}.ts`, import.meta.url), "utf8"), { loader: "ts" });
  return import(`data:text/javascript,${encodeURIComponent(code)}`);
}

const { executable, expanded } = await load("spelling");
const { asMarkdown } = await load("markdown");
const { importedAs } = await load("imports");
const { pointAfter } = await load("points");
const { forEditor } = await load("wording");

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

test("a name is traced to its import", () => {
  const text = "import os, numpy as np  # for zeros\nimport scipy.linalg\nfrom PIL import (\n  Image,\n  ImageOps as ops)";
  const names = ["np.zeros", "scipy.linalg.solve", "ops.flip", "Image", "zeros"].map((name) => importedAs(text, name));
  assert.deepEqual(names, ["numpy.zeros", "scipy.linalg.solve", "PIL.ImageOps.flip", "PIL.Image", ""]);
});

test("a point stays on its text", () => {
  const at = (line, character) => ({ line, character });
  const after = (start, end, text) => pointAfter(at(2, 8), { range: { start, end }, text });
  assert.deepEqual(after(at(0, 0), at(0, 0), "\r\n"), at(3, 8));
  assert.deepEqual(after(at(1, 3), at(2, 2), "ab"), at(1, 11));
  assert.deepEqual(after(at(2, 4), at(2, 4), "a\nb"), at(3, 5));
  assert.deepEqual(after(at(2, 5), at(4, 0), ""), at(2, 5));
  assert.deepEqual(after(at(2, 9), at(2, 9), "\n"), at(2, 8));
});

test("no sentence of the server names a flag or a key that the editor lacks", () => {
  const server = new URL("../../server/", import.meta.url);
  const files = readdirSync(server, { recursive: true }).filter((name) => /^(features|packages).*\.py$/.test(name));
  const code = files.map((name) => readFileSync(new URL(name, server), "utf8").replace(/"""[^]*?"""|#.*/g, "")).join("\n");
  const FOREIGN = /`(--[\w-]+|extra-roots|python-\w+|bindnav \w+)[^`]*`/g;
  assert(code.match(FOREIGN).length > 10);
  assert.equal(forEditor(code).match(FOREIGN), null);
});
