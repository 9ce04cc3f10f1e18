// Bundles the extension, and puts the server's wheel and the extension's page beside it.
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { page } from "./page.mjs";

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");
execFileSync(python, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", ".."], { stdio: "inherit" });
copyFileSync("../LICENSE", "LICENSE");
writeFileSync("dist/README.md", page(readFileSync("README.md", "utf8"), process.env.BINDNAV_MEDIA_URL));
