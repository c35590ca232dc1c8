import pino from "pino";
import { mask } from "@/lib/text/mask";

export const log = pino({
  level: process.env.FACTORY_LOG_LEVEL?.trim().toLowerCase() || "warn",
  base: undefined,
  hooks: { streamWrite: mask },
});
