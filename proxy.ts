import { type NextRequest, NextResponse } from "next/server";

/** Sets each page's content security policy. It decides nothing about access: every page and route checks for itself. */
export function proxy(request: NextRequest) {
  const nonce = btoa(crypto.randomUUID());
  const github = URL.parse(process.env.GITHUB_SERVER_URL?.trim() || "https://github.com")?.origin ?? "";
  const policy = [
    "default-src 'self'",
    `script-src 'nonce-${nonce}' 'strict-dynamic'${process.env.NODE_ENV === "development" ? " 'unsafe-eval'" : ""}`,
    // Menus and charts position themselves with inline styles, and no style can fetch from elsewhere.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    // A GitHub App is created by posting a form to GitHub.
    `form-action 'self' ${github}`,
    "frame-ancestors 'none'",
  ].join("; ");

  // Next reads the nonce from the request's copy of the policy.
  const headers = new Headers(request.headers);
  headers.set("content-security-policy", policy);
  headers.set("x-foreman-path", request.nextUrl.pathname + request.nextUrl.search);
  return NextResponse.next({
    request: { headers },
    headers: {
      "content-security-policy": policy,
      "referrer-policy": "same-origin",
      "x-content-type-options": "nosniff",
    },
  });
}

export const config = { matcher: ["/((?!api/|_next/|\\.well-known/|icon\\.svg|openapi\\.json).*)"] };
