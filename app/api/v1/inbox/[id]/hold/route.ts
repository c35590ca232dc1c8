import { answeringCard } from "@/app/api/v1/answering";

export const POST = answeringCard("hold");
