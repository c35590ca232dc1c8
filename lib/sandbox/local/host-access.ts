import { existsSync, globSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { UNATTENDED } from "../unattended";
import { findMirrors } from "./host-mirrors";
import { findToolchains, type HostToolchain } from "./host-toolchains";
import type { HostAccess } from "./jail";

const SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin", "/usr/local/go/bin"];
const PROGRAMS = ["socat", "rg", "git"];
const CERTIFICATES = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT"];

export const isInside = (file: string, folder: string) => file === folder || file.startsWith(`${folder}${path.sep}`);
const hostPath = () => (process.env.PATH ?? "").split(path.delimiter).filter(path.isAbsolute);

export function findProgram(name: string): string | undefined {
  const found = hostPath().find((folder) => existsSync(path.join(folder, name)));
  return found && realpathSync(path.join(found, name));
}

/** Programs, certificates and mirrors cross into a sandbox. Credentials and the rest of the host do not. */
export async function findHostAccess({ tools, hidden }: { tools: string[]; hidden: string[] }): Promise<HostAccess> {
  const bins = [process.execPath, ...PROGRAMS.flatMap((name) => findProgram(name) ?? [])].map(path.dirname);
  // Only these parts of an installation, since its root can be a home folder.
  const installed = bins.flatMap((bin) => [
    bin,
    ...["lib", "libexec", "include"].map((part) => path.join(bin, "..", part)),
  ]);
  const mirrors = await findMirrors();
  const toolchains = findToolchains();
  const toolBins = hostPath().filter((folder) => tools.some((tool) => isInside(folder, tool)));
  const searched = [...new Set([...bins.slice(0, 1), ...toolBins, ...SYSTEM_PATH, ...bins])];
  const PATH = searched.join(path.delimiter);
  const always = [...installed, ...tools].filter(existsSync);
  const linked = searched.flatMap(targetsOfLinksIn);
  // The operator's own programs may be built on any of them, as those of pipx are.
  const isUsedAnyway = ({ bin }: HostToolchain) =>
    tools.length > 0 || linked.some((file) => isInside(file, path.dirname(bin)));
  const usedAnyway = toolchains.filter(isUsedAnyway);
  return {
    readable(names) {
      const wanted = toolchains.filter((each) => !names || names.includes(each.name) || usedAnyway.includes(each));
      return [...new Set([...always, ...wanted.flatMap(({ readable }) => readable)])];
    },
    toolchains: [...new Set(toolchains.map(({ bin }) => bin))],
    certificates: [...new Set(settingsAmong(CERTIFICATES).map(([, file]) => file))],
    hidden: [homedir(), process.cwd(), ...hidden],
    mirrorHosts: mirrors.hosts,
    env: { ...mirrors.env, PATH, ...UNATTENDED },
  };
}

/** `/usr/local/bin/python3` often leads to pyenv's, say. */
const targetsOfLinksIn = (folder: string) =>
  globSync("*", { cwd: folder, withFileTypes: true })
    .flatMap((entry) => (entry.isSymbolicLink() ? path.join(folder, entry.name) : []))
    .filter(existsSync)
    .map((link) => realpathSync.native(link));

const settingsAmong = (names: string[]) =>
  names.flatMap((name) => (process.env[name] ? [[name, process.env[name]] as const] : []));
