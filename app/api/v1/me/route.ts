import { endpoint } from "@/app/api/v1/endpoint";
import { describeViewer } from "@/lib/views/me";

export const GET = endpoint({}, ({ viewer }) => describeViewer(viewer));
