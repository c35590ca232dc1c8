import { execFileSync } from "node:child_process";
import { existsSync, globSync, mkdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";

/** The files of a package's release, fetched from the registry once and kept outside git. */
export function release(spec) {
  const folder = path.resolve(".cache", "releases", spec);
  const root = path.join(folder, "package");
  if (!existsSync(root)) {
    mkdirSync(folder, { recursive: true });
    const [{ filename }] = JSON.parse(
      execFileSync("npm", ["pack", spec, "--json", "--loglevel=error"], { cwd: folder }),
    );
    execFileSync("tar", ["-xzf", filename], { cwd: folder });
  }
  const files = globSync("**/*", { cwd: root }).filter((file) => statSync(path.join(root, file)).isFile());
  return Object.fromEntries(files.map((file) => [file, readFileSync(path.join(root, file), "utf8")]));
}
