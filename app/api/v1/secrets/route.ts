import { endpoint } from "@/app/api/v1/endpoint";
import { describeSecrets } from "@/lib/views/settings";

export const GET = endpoint({ operatorsOnly: true }, describeSecrets);
