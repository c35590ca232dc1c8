export * from "./auth";
export * from "./calls";
export * from "./documents";
export * from "./intake";
export * from "./pulls";
export * from "./runs";
export * from "./vocabulary";
