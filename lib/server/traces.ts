/** Sends traces to the collector that OpenTelemetry's own settings name, or to Vercel's. With neither, none is made. */
export async function exportTraces(): Promise<void> {
  const { OTEL_EXPORTER_OTLP_ENDPOINT, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT, VERCEL_OTEL_ENDPOINTS } = process.env;
  if (!OTEL_EXPORTER_OTLP_ENDPOINT && !OTEL_EXPORTER_OTLP_TRACES_ENDPOINT && !VERCEL_OTEL_ENDPOINTS) return;
  // A URL can be a secret, as Slack's is, or carry one in its query. So fetches are left out, and queries cut off.
  process.env.NEXT_OTEL_FETCH_DISABLED = "1";
  const nothing = async () => {};
  const { registerOTel } = await import("@vercel/otel");
  registerOTel({
    serviceName: "foreman",
    instrumentations: [],
    spanProcessors: [
      {
        onStart(span) {
          const target = span.attributes["http.target"];
          if (typeof target === "string") span.setAttribute("http.target", target.replace(/\?.*/, ""));
        },
        onEnd: nothing,
        forceFlush: nothing,
        shutdown: nothing,
      },
      "auto",
    ],
  });
}
