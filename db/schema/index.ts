export * from "./auth";
export * from "./calls";
export * from "./documents";
export * from "./hosting";
export * from "./intake";
export * from "./pulls";
export * from "./runs";
export * from "./vocabulary";
