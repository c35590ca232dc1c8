import { readBody, toErrorResponse } from "@/app/api/v1/endpoint";
import { auth } from "@/lib/auth/server";
import { Refusal } from "@/lib/errors";

// Better Auth has many more routes. One of them lets people change their name, which here is their GitHub login.
const OPEN_PATHS = ["link", "password", "sign-in/social", "callback/github", "sign-out"];

async function handle(request: Request, context: { params: Promise<{ path: string[] }> }): Promise<Response> {
  try {
    if (!OPEN_PATHS.includes((await context.params).path.join("/"))) {
      throw new Refusal("not_found", "There is no such sign-in route.");
    }
    const { url, method, headers } = request;
    const body = method === "POST" ? await readBody(request) : undefined;
    return await (await auth()).handler(new Request(url, { method, headers, body }));
  } catch (error) {
    return toErrorResponse(error);
  }
}

export { handle as GET, handle as POST };
