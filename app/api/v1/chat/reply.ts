import { createUIMessageStreamResponse } from "ai";
import { follow } from "@/lib/chat/follow";
import { toStream } from "@/lib/stream";

export const streamReply = (chatId: string, runId: string, { signal }: Request) =>
  createUIMessageStreamResponse({
    stream: toStream(follow(chatId, runId, signal)),
    headers: { "cache-control": "no-store, no-transform", "x-chat-id": chatId, "x-run-id": runId },
  });
