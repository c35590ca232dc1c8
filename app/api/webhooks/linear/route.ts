import { after } from "next/server";
import { receiveLinearWebhook } from "@/lib/intake/linear/receive";
import { acknowledge } from "../acknowledge";

// Linear counts anything but 200 as a failure.
export const POST = (request: Request) => acknowledge(receiveLinearWebhook(request, after), 200);
