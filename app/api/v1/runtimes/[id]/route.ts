import { endpoint } from "@/app/api/v1/endpoint";
import { examineRuntime } from "@/lib/catalog/host/runtimes";
import { toEntryName } from "@/lib/catalog/team/file";

export const GET = endpoint({ operatorsOnly: true }, ({ id }) => examineRuntime(toEntryName(id)));
