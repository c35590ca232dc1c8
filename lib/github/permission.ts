import { github, orNull } from "./client";

export type Permission = "write" | "triage" | "none";

/** Asks GitHub every time. `author_association` is no permission, and a failed lookup throws. */
export async function permissionOf(repo: string, username: string): Promise<Permission> {
  const { rest, at } = github(repo);
  const level = await orNull(rest.repos.getCollaboratorPermissionLevel({ ...at, username }));
  if (level?.permission === "admin" || level?.permission === "write") return "write";
  // GitHub folds triage into `read`, which strangers also have on a public repository.
  return level?.role_name === "triage" ? "triage" : "none";
}
