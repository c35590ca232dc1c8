import { Ajv } from "ajv";
import { z } from "zod";

/** Checks an object against a contract that came as JSON Schema, and leaves it as it was given. */
export function inputFrom(jsonSchema: Record<string, unknown>): z.ZodType<Record<string, unknown>> {
  return z.record(z.string(), z.unknown()).superRefine((value, context) => {
    // Servers write for several drafts, and the keywords that they use are common to them.
    const { $schema, ...schema } = jsonSchema;
    const ajv = new Ajv({ strict: false, allErrors: true, validateFormats: false, validateSchema: false });
    if (ajv.validate(schema, value)) return;
    for (const { instancePath, message = "is not valid", params } of ajv.errors ?? []) {
      const detail = params.additionalProperty ?? params.allowedValues?.join(", ");
      context.addIssue({
        code: "custom",
        path: instancePath.split("/").slice(1),
        message: detail ? `${message}: ${detail}` : message,
      });
    }
  });
}
