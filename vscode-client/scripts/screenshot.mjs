// node screenshot.mjs PYTORCH_CHECKOUT OUTPUT.png, with the tools that .ci/editors installs.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { withEditor } from "./editor.mjs";

const [checkout, output] = process.argv.slice(2);
const file = "torch/nn/modules/activation.py";
const lines = readFileSync(join(checkout, file), "utf8").split("\n");
const line = lines.findIndex((text) => text.includes("return F.gelu("));

await withEditor(checkout, {}, async (editor) => {
  await editor.go(file, line + 1, lines[line].indexOf("gelu") + 2);
  await editor.shows(".statusbar", / bindings/);
  await editor.command("bindnav: Trace");
  await editor.shows(".sidebar", "GeluKernelImpl");
  const { x, width } = await editor.page.locator(".sidebar").first().boundingBox();
  await editor.page.mouse.move(x + width, 300);
  await editor.page.mouse.down();
  await editor.page.mouse.move(x + width + 330, 300);
  await editor.page.mouse.up();
  await editor.page.screenshot({ path: output });
});
