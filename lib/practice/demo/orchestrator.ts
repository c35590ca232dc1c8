import type { Script } from "../model";
import { EXPLANATION } from "./explanation";

export const orchestrate: Script = () => ({ text: EXPLANATION });
