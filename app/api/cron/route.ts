import { toErrorResponse } from "@/app/api/v1/endpoint";
import { answerCron } from "@/lib/server/cron";

export const GET = (request: Request) =>
  answerCron(request.headers.get("authorization")).then(() => Response.json({ status: "ok" }), toErrorResponse);
