import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";

/** Throws an error that is answered in GitHub's format. */
export function refuse(status: ContentfulStatusCode, message: string, errors?: object[]): never {
  const body = { message, errors, documentation_url: "https://docs.github.com/rest", status: String(status) };
  throw new HTTPException(status, { message, res: Response.json(body, { status }) });
}

export function missing(message = "Not Found"): never {
  refuse(404, message);
}

export function invalid(resource: string, message: string, field?: string): never {
  refuse(422, "Validation Failed", [{ resource, code: field ? "invalid" : "custom", field, message }]);
}
