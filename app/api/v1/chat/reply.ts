import { createUIMessageStreamResponse } from "ai";
import { follow, toStream } from "@/lib/chat/follow";

export const streamReply = (chatId: string, runId: string, { signal }: Request) =>
  createUIMessageStreamResponse({
    stream: toStream(follow(chatId, runId, signal)),
    headers: { "cache-control": "no-store, no-transform", "x-chat-id": chatId, "x-run-id": runId },
  });
