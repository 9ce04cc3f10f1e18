// Bundles the extension, and puts the server's wheel and the extension's page beside it.
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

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
// VS Code shows no picture from the extension's own folder on its page, so they go inside it.
const inline = (_, file) => `(data:image/png;base64,${readFileSync(file, "base64")})`;
writeFileSync("dist/README.md", readFileSync("README.md", "utf8").replace(/\((media\/\w+\.png)\)/g, inline));
