import { endpoint } from "@/app/api/v1/endpoint";
import { policyVersions } from "@/lib/views/policy";

export const GET = endpoint({ operatorsOnly: true }, policyVersions);
