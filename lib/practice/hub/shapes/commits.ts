import type { ChangedFile } from "../diff";
import type { Commit, Signature, TreeEntry } from "../git";
import { type Repo, timestamp } from "../state";
import type { World } from "../world";
import { userShape } from "./accounts";
import { apiOf, escapePath, pageOf } from "./repos";

/** GitHub leaves out the patch of a very large file. */
const MAX_PATCH_CHARS = 1_000_000;

const signatureShape = ({ name, email, seconds }: Signature) => ({ name, email, date: timestamp(seconds * 1000) });

function accountBehind(world: World, { email }: Signature) {
  const login = /^(?:\d+\+)?(.+)@users\.noreply\./.exec(email)?.[1];
  const account = login && world.findAccount(login);
  return account ? userShape(world, account) : null;
}

export function commitShape(world: World, repo: Repo, { sha, tree, parents, author, committer, message }: Commit) {
  const api = apiOf(world, repo);
  return {
    sha,
    node_id: `C_${sha}`,
    url: `${api}/commits/${sha}`,
    html_url: `${pageOf(world, repo)}/commit/${sha}`,
    comments_url: `${api}/commits/${sha}/comments`,
    commit: {
      url: `${api}/git/commits/${sha}`,
      author: signatureShape(author),
      committer: signatureShape(committer),
      message,
      tree: { sha: tree, url: `${api}/git/trees/${tree}` },
      comment_count: 0,
    },
    author: accountBehind(world, author),
    committer: accountBehind(world, committer),
    parents: parents.map((parent) => ({ sha: parent, url: `${api}/commits/${parent}` })),
  };
}

/** As CI events give it. */
export const headCommitShape = ({ sha, tree, message, author, committer }: Commit) => ({
  id: sha,
  tree_id: tree,
  message,
  timestamp: timestamp(committer.seconds * 1000),
  author: { name: author.name, email: author.email },
  committer: { name: committer.name, email: committer.email },
});

export const fileShape = (world: World, repo: Repo, commit: string, file: ChangedFile) => ({
  sha: file.sha,
  filename: file.path,
  previous_filename: file.previousPath,
  status: file.status,
  additions: file.additions,
  deletions: file.deletions,
  changes: file.additions + file.deletions,
  patch: file.patch && file.patch.length <= MAX_PATCH_CHARS ? file.patch : undefined,
  blob_url: `${pageOf(world, repo)}/blob/${commit}/${escapePath(file.path)}`,
  raw_url: `${pageOf(world, repo)}/raw/${commit}/${escapePath(file.path)}`,
  contents_url: `${apiOf(world, repo)}/contents/${escapePath(file.path)}?ref=${commit}`,
});

export function contentShape(world: World, repo: Repo, commit: string, { path, sha, size, type, mode }: TreeEntry) {
  const self = `${apiOf(world, repo)}/contents/${escapePath(path)}?ref=${commit}`;
  const git = `${apiOf(world, repo)}/git/${type}s/${sha}`;
  const html = `${pageOf(world, repo)}/blob/${commit}/${escapePath(path)}`;
  return {
    type: { "040000": "dir", "120000": "symlink", "160000": "submodule" }[mode] ?? "file",
    name: path.slice(path.lastIndexOf("/") + 1),
    path,
    sha,
    size,
    url: self,
    git_url: git,
    html_url: html,
    download_url: null,
    _links: { self, git, html },
  };
}
