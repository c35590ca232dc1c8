export const CHATS_PATH = "/chats?limit=100";
