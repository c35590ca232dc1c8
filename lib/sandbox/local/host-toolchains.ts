import { existsSync, globSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";

interface Kind {
  /** As a recipe names it. */
  name: string;
  program: string;
  /** Where version managers and installers put it. */
  roots: string[];
  /** What a sandbox may read of it. Never the root itself: `pip.conf`, `npmrc` and `settings.xml` hold passwords. */
  parts: string[];
}

const UNIX = ["bin", "lib", "libexec", "include"];

function kinds(): Kind[] {
  const home = homedir();
  const under = (variable: string, usual: string) => process.env[variable] || path.join(home, usual);
  const managed = (...names: string[]) =>
    names.flatMap((name) => [
      `${under("ASDF_DATA_DIR", ".asdf")}/installs/${name}/*{,/go}`,
      `${under("MISE_DATA_DIR", ".local/share/mise")}/installs/${name}/*`,
      `${under("SDKMAN_DIR", ".sdkman")}/candidates/${name}/*`,
      `/{opt/homebrew,usr/local}/opt/${name}{,@*}`,
    ]);
  const nodes = [`${under("NVM_DIR", ".nvm")}/versions/node/*`, `${under("VOLTA_HOME", ".volta")}/tools/image/node/*`];
  const pythons = [`${under("PYENV_ROOT", ".pyenv")}/versions/3*`, `${home}/.local/share/uv/python/cpython-*`];
  const jdks = ["/usr/lib/jvm/*", "/Library/Java/JavaVirtualMachines/*/Contents/Home"];
  return [
    { name: "node", program: "node", roots: [...nodes, ...managed("node", "nodejs")], parts: UNIX },
    { name: "python", program: "python3", roots: [...pythons, ...managed("python")], parts: UNIX },
    {
      name: "go",
      program: "go",
      roots: ["/usr/local/go", "/usr/lib/go-*", `${home}/sdk/go*`, ...managed("go", "golang")],
      parts: ["bin", "lib", "pkg/tool", "pkg/include", "src", "go.env", "VERSION"],
    },
    { name: "rust", program: "rustc", roots: [`${under("RUSTUP_HOME", ".rustup")}/toolchains/*`], parts: UNIX },
    {
      name: "java",
      program: "javac",
      roots: [process.env.JAVA_HOME ?? "", ...jdks, ...managed("java", "openjdk")],
      parts: [...UNIX, "conf", "jre", "jmods", "release"],
    },
    { name: "maven", program: "mvn", roots: managed("maven"), parts: ["bin", "boot", "lib", "conf/logging"] },
    { name: "gradle", program: "gradle", roots: managed("gradle"), parts: ["bin", "lib"] },
  ];
}

export interface HostToolchain {
  name: string;
  bin: string;
  readable: string[];
}

/** The toolchains on this machine, newest first within each kind. */
export function findToolchains(): HostToolchain[] {
  const newestFirst = new Intl.Collator("en", { numeric: true });
  return kinds().flatMap(({ name, program, roots, parts }) => {
    const programs = globSync(roots.filter(Boolean).map((root) => `${root}/bin/${program}`)).filter(existsSync);
    const real = new Set(programs.map((file) => realpathSync(path.join(file, "..", ".."))));
    return [...real]
      .sort((a, b) => newestFirst.compare(b, a))
      .map((root) => ({
        name,
        bin: path.join(root, "bin"),
        readable: parts.map((part) => path.join(root, part)).filter(existsSync),
      }));
  });
}
