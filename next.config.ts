import type { NextConfig } from "next";
import { withWorkflow } from "workflow/next";

const config: NextConfig = {
  serverExternalPackages: ["@anthropic-ai/sandbox-runtime", "@electric-sql/pglite", "pg", "pino"],
  turbopack: {
    root: import.meta.dirname,
    // The paths that it cannot trace are the data folder's, which is no part of the build.
    ignoreIssue: [{ path: "**", title: /filesystem access|tracing|traced/i }],
  },
  poweredByHeader: false,
  // Compression holds back a live stream, and the image optimiser would fetch the app's own routes for anyone.
  compress: false,
  images: { unoptimized: true },
  // `npm run validate` checks the types, so that a first start need not wait for it.
  typescript: { ignoreBuildErrors: true },
};

export default withWorkflow(config);
