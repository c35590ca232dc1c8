import { expect, test } from "vitest";
import { readCommand } from "./commands";

test.each([
  ["approve", { verb: "approve" }],
  ["  Approved, thanks!\r\n", { verb: "approve" }],
  ["please APPROVE `Call_0a1B`", { verb: "approve", id: "call_0a1b" }],
  ["approve the plan.", { verb: "approve" }],
  ["reject", { verb: "reject" }],
  [
    "Reject call_0a1b: not yet,\nthe docs are missing",
    { verb: "reject", id: "call_0a1b", reason: "not yet,\nthe docs are missing" },
  ],
  ["hold hold_12", { verb: "hold", id: "hold_12" }],
  ["Stop please", { verb: "stop" }],
  ["continue", { verb: "continue" }],
  ["link 0123456789AB", { verb: "link", code: "0123456789AB" }],
])("%j is a command", (said, command) => expect(readCommand(said)).toEqual(command));

test.each([
  "approve, but only if CI is green",
  "do not approve",
  "stop logging the token",
  "hold on, why?",
  "rejection is hard",
  "",
])("%j is talk", (said) => expect(readCommand(said)).toBeNull());
