export async function register(): Promise<void> {
  if (process.env.NEXT_RUNTIME !== "nodejs") return;
  const { startPump } = await import("@/lib/server/pump");
  await startPump();
}
