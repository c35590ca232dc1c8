import { generateKeyPairSync } from "node:crypto";

export const CLIENT = { clientId: "Iv1.foreman", clientSecret: "client-secret-for-tests" };
export const APP = { id: 77, slug: "acme-foreman", webhook_secret: "app-webhook-secret-for-tests" };

/**
 * The parts of GitHub that a browser visits and the hub lacks: authorising an OAuth client, as whoever the cookie
 * `login` names, and creating an App from a manifest.
 */
export function addGithubPages(factory) {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const pages = { manifests: [], publicKey };
  const back = (to, code, { searchParams }) =>
    Response.redirect(`${to}?${new URLSearchParams({ code, state: searchParams.get("state") })}`);

  factory.intercepts.add(async (request, next) => {
    const url = new URL(request.url);
    switch (url.pathname) {
      case "/login/oauth/authorize":
        return back(url.searchParams.get("redirect_uri"), /\blogin=(\w+)/.exec(request.headers.get("cookie"))[1], url);
      case "/login/oauth/access_token": {
        const form = new URLSearchParams(await request.text());
        if (form.get("client_secret") !== CLIENT.clientSecret)
          return Response.json({ error: "incorrect_client_credentials" });
        const token = factory.tokens[form.get("code")];
        return Response.json(
          token ? { access_token: token, token_type: "bearer" } : { error: "bad_verification_code" },
        );
      }
      case "/organizations/acme/settings/apps/new":
        pages.manifests.push(JSON.parse((await request.formData()).get("manifest")));
        return back(pages.manifests.at(-1).redirect_url, "manifest-code", url);
      case "/api/v3/app-manifests/manifest-code/conversions": {
        factory.hub.registerApp({ ...APP, publicKey, repos: [] });
        const pem = privateKey.export({ type: "pkcs1", format: "pem" });
        return Response.json({ ...APP, pem, client_id: "Iv1.app", client_secret: "app-secret" }, { status: 201 });
      }
      default:
        return next();
    }
  });
  return pages;
}
