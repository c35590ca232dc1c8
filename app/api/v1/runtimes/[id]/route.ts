import { endpoint } from "@/app/api/v1/endpoint";
import { examineRuntime } from "@/lib/catalog/host/runtimes";

export const GET = endpoint({ operatorsOnly: true }, ({ id }) => examineRuntime(id));
