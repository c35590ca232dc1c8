import { CHECK_READS } from "./check-reads";
import { CODE_READS } from "./code-reads";
import { ISSUE_READS } from "./issue-reads";
import { ISSUE_WRITES } from "./issue-writes";
import { PULL_READS } from "./pull-reads";
import { PULL_WRITES } from "./pull-writes";

/** None of these takes a repository: each acts on the one that its caller was stamped with. */
export const GITHUB_TOOLS = [
  ...CODE_READS,
  ...ISSUE_READS,
  ...PULL_READS,
  ...CHECK_READS,
  ...ISSUE_WRITES,
  ...PULL_WRITES,
];
