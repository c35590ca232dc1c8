import { endpoint } from "@/app/api/v1/endpoint";
import { settingDefaults } from "@/lib/views/settings";

export const GET = endpoint({ operatorsOnly: true }, settingDefaults);
