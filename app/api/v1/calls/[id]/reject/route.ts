import { answeringCall } from "@/app/api/v1/answering";

export const POST = answeringCall("reject");
