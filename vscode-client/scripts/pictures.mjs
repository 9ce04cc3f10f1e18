// Makes the pictures in media/ from the example project. It needs what .ci/editors installs, and bindnav on the path.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { launchBrowser, withEditor } from "./editor.mjs";

const here = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const BARE = {
  "workbench.activityBar.location": "hidden",
  "workbench.layoutControl.enabled": false,
  "breadcrumbs.enabled": false,
  "editor.codeLens": false,
  "editor.hover.above": false,
  "editor.stickyScroll.enabled": false,
};
const KERNEL = `__global__ void heat_kernel(float* pots, int degrees) { pots[threadIdx.x] += degrees; }

void heat(float* pots, int count, int degrees) { heat_kernel<<<1, count>>>(pots, degrees); }
`;

async function icon() {
  const browser = await launchBrowser();
  const page = await browser.newPage({ viewport: { width: 128, height: 128 } });
  await page.setContent(`<body style="margin: 0">${readFileSync(here("../media/icon.svg"), "utf8")}`);
  await page.screenshot({ path: here("../media/icon.png"), omitBackground: true });
  await browser.close();
}

/** The example, with a kernel behind `fire`. */
function makeProject(project) {
  mkdirSync(project);
  cpSync(here("../../examples/kiln"), project, { recursive: true });
  writeFileSync(join(project, "src/heat.cu"), KERNEL);
  const shelf = join(project, "src/shelf.cpp");
  writeFileSync(shelf, readFileSync(shelf, "utf8").replace("int degrees) {\n", "$&  heat(shelf.clay(), shelf.size(), degrees);\n"));
}

async function scenes(editor) {
  const { page } = editor;
  const take = async (name) => {
    await page.waitForTimeout(1000);
    const { y } = await page.locator(".part.editor").boundingBox();
    const { width, height } = page.viewportSize();
    await page.screenshot({ path: here(`../media/${name}.png`), clip: { x: 0, y, width, height: height - y } });
  };
  await editor.go("studio.py", 10, 18);
  await editor.shows(".statusbar", / bindings/);
  await editor.command("bindnav: Trace");
  await editor.shows(".sidebar", "heat_kernel");
  const { x, width } = await page.locator(".part.sidebar").boundingBox();
  await page.mouse.move(x + width, 300);
  await page.mouse.down();
  await page.mouse.move(x + 400, 300);
  await page.mouse.up();
  await page.mouse.move(0, 0);
  await take("trace");

  await page.keyboard.press("Control+B");
  await editor.go("studio.py", 10, 18);
  await editor.command("Show or Focus Hover");
  await editor.shows(".monaco-hover", "Heats the shelf");
  await take("hover");

  await editor.go("studio.py", 10, 29);
  await page.keyboard.type("degree=");
  await page.locator(".squiggly-warning").waitFor();
  await editor.go("studio.py", 10, 31);
  await editor.command("Show or Focus Hover");
  await editor.shows(".monaco-hover", "call-mismatch");
  await take("check");

  await editor.command("File: Revert File");
  await editor.go("studio.py", 10, 18);
  await editor.command("View: Split Editor into Right Group");
  await editor.command("bindnav: Go to Native Implementation");
  await editor.isAt("shelf.cpp", 11, 5);
  await take("jump");
}

await icon();
const scratch = mkdtempSync(join(tmpdir(), "bindnav-pictures-"));
makeProject(join(scratch, "kiln"));
await withEditor(join(scratch, "kiln"), { settings: BARE, viewport: { width: 900, height: 460 } }, scenes);
rmSync(scratch, { recursive: true });
