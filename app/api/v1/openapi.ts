import { z } from "zod";
import manifest from "@/package.json";
import type { Contract } from "./endpoint";

type Route = Record<string, { contract?: Contract<unknown, unknown> }>;

function schemaOf(schema: z.ZodType) {
  const { $schema, ...described } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return described;
}

const json = (schema: object) => ({ "application/json": { schema } });
const REFUSAL = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

function operationOf(path: string, { query, body, operatorsOnly, status = 200 }: Contract<unknown, unknown>) {
  const { properties = {}, required = [] } = query ? schemaOf(query) : {};
  const parameters = [
    ...(path.includes("{id}") ? [{ name: "id", in: "path", required: true, schema: { type: "string" } }] : []),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      in: "query",
      required: required.includes(name),
      schema,
    })),
  ];
  return {
    tags: [path.split("/")[1]],
    description: operatorsOnly ? "For operators only." : undefined,
    parameters,
    requestBody: body && { content: json(schemaOf(body)) },
    responses: { [status]: { description: "It was done." }, default: { $ref: "#/components/responses/Refusal" } },
  };
}

/** `routes` are the modules under `app/api/v1`, by their paths. */
export function describeApi(routes: Record<string, Route>) {
  const paths = Object.entries(routes).map(([path, route]) => {
    const operations = Object.entries(route).flatMap(([method, { contract }]) =>
      contract ? [[method.toLowerCase(), operationOf(path, contract)]] : [],
    );
    return [path, Object.fromEntries(operations)];
  });
  return {
    openapi: "3.1.0",
    info: { title: "Foreman", version: manifest.version },
    servers: [{ url: "/api/v1" }],
    security: [{ token: [] }],
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer", description: "FACTORY_API_TOKEN" } },
      responses: { Refusal: { description: "It was refused, or it failed.", content: json(schemaOf(REFUSAL)) } },
    },
    paths: Object.fromEntries(paths),
  };
}
