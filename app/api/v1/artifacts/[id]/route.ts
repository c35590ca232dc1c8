import { endpoint } from "@/app/api/v1/endpoint";
import { visibleArtifact } from "@/lib/views/run";

export const GET = endpoint({}, ({ viewer, id }) => visibleArtifact(viewer, id));
