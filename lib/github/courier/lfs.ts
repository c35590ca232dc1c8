import { z } from "zod";
import { isContentOf, newPointers, type Pointer } from "@/lib/base/git/lfs";
import { httpOutage, Outage } from "@/lib/base/outage";
import { env } from "@/lib/base/settings/environment";
import { storage } from "@/lib/base/storage";
import { savePointsOf } from "@/lib/setup/save-point";
import { mirror } from "./mirror";

const MEDIA_TYPE = "application/vnd.git-lfs+json";
/** GitHub's limit for one request. */
const BATCH = 100;
const AT_ONCE = 8;
const TRANSFER_MS = 15 * 60_000;

const action = z.object({
  href: z.url({ protocol: /^https?$/ }),
  header: z.record(z.string(), z.string()).default({}),
});
const answer = z.object({
  objects: z.array(
    z.object({
      oid: z.string(),
      actions: z.object({ download: action, upload: action, verify: action }).partial().optional(),
      error: z.object({ message: z.string() }).optional(),
    }),
  ),
});
type Actions = NonNullable<z.infer<typeof answer>["objects"][number]["actions"]>;

export interface Access {
  repo: string;
  /** Absent for a public repository that is read as anyone would read it. */
  authorization?: string;
  signal?: AbortSignal;
}

/** Where a file that a run has made waits until it is pushed. */
export const largeFileKey = (runId: string, oid: string) => `${savePointsOf(runId)}/lfs-${oid}`;

async function send(url: string, request: RequestInit, signal?: AbortSignal): Promise<Buffer> {
  const inTime = AbortSignal.any([AbortSignal.timeout(TRANSFER_MS), ...(signal ? [signal] : [])]);
  const unreached = (cause: Error) =>
    Promise.reject(signal?.aborted ? signal.reason : new Outage("github:git", "down", `Git LFS: ${cause.message}`));
  const response = await fetch(url, { ...request, signal: inTime }).catch(unreached);
  const body = Buffer.from(await response.arrayBuffer().catch(unreached));
  if (response.ok) return body;
  const { status, headers } = response;
  const detail = `Git LFS answered ${status}: ${String(body).slice(0, 300)}`;
  const isPassing = status === 429 || status >= 500;
  throw (
    (isPassing && httpOutage("github:git", { status, headers: Object.fromEntries(headers), detail })) ||
    new Error(detail)
  );
}

/** Asks the repository's own LFS server, whatever `.lfsconfig` says. The token goes to no address that it names. */
async function transfer(
  { repo, authorization, signal }: Access,
  operation: "download" | "upload",
  pointers: Pointer[],
  each: (pointer: Pointer, actions: Actions) => Promise<void>,
): Promise<void> {
  const distinct = [...new Map(pointers.map((pointer) => [pointer.oid, pointer])).values()];
  const url = `${env().GITHUB_SERVER_URL}/${repo}.git/info/lfs/objects/batch`;
  const headers = { accept: MEDIA_TYPE, "content-type": MEDIA_TYPE, ...(authorization && { authorization }) };
  while (distinct.length > 0) {
    const batch = distinct.splice(0, BATCH);
    const body = JSON.stringify({
      operation,
      transfers: ["basic"],
      objects: batch.map(({ oid, size }) => ({ oid, size })),
    });
    const { objects } = answer.parse(JSON.parse(String(await send(url, { method: "POST", headers, body }, signal))));
    while (batch.length > 0) {
      const moving = batch.splice(0, AT_ONCE).map(async (pointer) => {
        const object = objects.find(({ oid }) => oid === pointer.oid);
        if (!object || object.error)
          throw new Error(`${pointer.path}: ${object?.error?.message ?? "GitHub left it out"}.`);
        await each(pointer, object.actions ?? {});
      });
      await Promise.all(moving);
    }
  }
}

export async function downloadLargeFiles(access: Access, pointers: Pointer[]): Promise<Map<string, Buffer>> {
  const contents = new Map<string, Buffer>();
  await transfer(access, "download", pointers, async (pointer, { download }) => {
    const content = download && (await send(download.href, { headers: download.header }, access.signal));
    if (!content || !isContentOf(pointer, content))
      throw new Error(`${pointer.path}: GitHub did not send its content.`);
    contents.set(pointer.oid, content);
  });
  return contents;
}

/** Sends the files that a commit adds, ahead of the commit. GitHub asks for none that it has, so it can be repeated. */
export async function uploadLargeFiles(access: Access, commit: string, runId: string) {
  const parents = (await mirror(access.repo).run(["rev-parse", `${commit}^@`])).split("\n").filter(Boolean);
  const pointers = (await newPointers(mirror(access.repo), commit, parents)) ?? [];
  await transfer(access, "upload", pointers, async ({ oid, size }, { upload, verify }) => {
    if (!upload) return;
    const content = new Uint8Array(await storage().get(largeFileKey(runId, oid)));
    await send(upload.href, { method: "PUT", headers: upload.header, body: content });
    if (!verify) return;
    const asJson = new Headers({ accept: MEDIA_TYPE, "content-type": MEDIA_TYPE });
    for (const [name, value] of Object.entries(verify.header)) asJson.set(name, value);
    await send(verify.href, { method: "POST", headers: asJson, body: JSON.stringify({ oid, size }) });
  });
}
