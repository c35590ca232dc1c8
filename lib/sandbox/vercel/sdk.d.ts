// The engine's compiler follows every import that it finds in a source file, even of a type. It would take this
// SDK's methods for workflow steps, and fail to build them. It does not read declarations.
export type { Command, NetworkPolicy, Sandbox, Session } from "@vercel/sandbox";
export type Sdk = typeof import("@vercel/sandbox");
