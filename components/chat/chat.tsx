import dynamic from "next/dynamic";
import { useState } from "react";

// Loaded when first shown, since the shell offers a chat on every page.
const Conversation = dynamic(async () => (await import("./conversation")).Conversation, { ssr: false });

const newChatId = () => `chat_${crypto.getRandomValues(new BigUint64Array(1))[0]?.toString(36)}`;

/** With no `id` it is a new chat, which reports its id once its first message is taken. */
export function Chat({ id, onStarted }: { id: string; onStarted(id: string): void }) {
  const [{ shown, fresh }, setIds] = useState(() => ({ shown: id, fresh: newChatId() }));
  if (shown !== id) setIds({ shown: id, fresh: id ? fresh : newChatId() });
  return <Conversation key={id || fresh} id={id || fresh} isNew={!id} onStarted={() => onStarted(fresh)} />;
}
