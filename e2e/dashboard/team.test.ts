import { describe } from "vitest";
import { access } from "./journeys/access";
import { operating } from "./journeys/operating";
import { runs } from "./journeys/runs";
import { settings } from "./journeys/settings";
import { withTeam } from "./support/team";

const team = withTeam();

// The journeys share one install and run in this order: the later pages show what the first runs left.
describe("runs", () => runs(team));
describe("deliveries, insights and policy", () => operating(team));
describe("settings", () => settings(team));
describe("access", () => access(team));
