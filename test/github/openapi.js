// Holds the stand-in, and our requests to it, to GitHub's own OpenAPI description.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import Ajv from "ajv";
import addFormats from "ajv-formats";

const source = createRequire(import.meta.url).resolve("@octokit/openapi/generated/api.github.com.json");
const description = JSON.parse(readFileSync(source, "utf8"));
const ajv = addFormats(new Ajv({ strict: false, logger: false }));

const resolve = (node) =>
  node?.$ref
    ? resolve(
        node.$ref
          .split("/")
          .slice(1)
          .reduce((at, key) => at[key], description),
      )
    : node;

/** OpenAPI 3.0 as JSON Schema: references inlined, and `nullable` spelled out. */
function toJsonSchema(node) {
  if (Array.isArray(node)) return node.map(toJsonSchema);
  if (typeof node !== "object" || node === null) return node;
  const { nullable, example: _, ...schema } = resolve(node);
  const converted = Object.fromEntries(
    Object.entries(schema).map(([key, value]) => [key, toJsonSchema(value)]),
  );
  return nullable === true ? { anyOf: [converted, { type: "null" }] } : converted;
}

const validators = new Map();
function check(schema, value, what) {
  if (!validators.has(what)) validators.set(what, ajv.compile(toJsonSchema(schema)));
  const validate = validators.get(what);
  if (!validate(value)) throw new Error(`${what} breaks GitHub's schema: ${ajv.errorsText(validate.errors)}`);
}

const FILLERS = {
  uri: "https://example.invalid/",
  "date-time": "2026-01-01T00:00:00Z",
  email: "a@example.invalid",
};

/** Adds the required fields that nobody reads, and refuses any field that GitHub does not have. */
function complete(reference, value) {
  const node = resolve(reference);
  const schema = resolve(node.oneOf?.at(-1) ?? node.anyOf?.[0] ?? node.allOf?.[0] ?? node);
  if (value === null || (value === undefined && node.nullable)) return null;
  if (schema.type === "array") return (value ?? []).map((item) => complete(schema.items, item));
  if (schema.properties) {
    const keys = new Set([...(schema.required ?? []), ...Object.keys(value ?? {})]);
    return Object.fromEntries(
      [...keys].map((key) => {
        if (!schema.properties[key]) throw new Error(`GitHub has no field "${key}" there`);
        return [key, complete(schema.properties[key], value?.[key])];
      }),
    );
  }
  return (
    value ??
    schema.enum?.[0] ??
    { string: FILLERS[schema.format] ?? "", integer: 0, boolean: false, object: {} }[schema.type]
  );
}

export function operation(method, template) {
  const { parameters = [], requestBody, responses } = description.paths[template][method.toLowerCase()];
  const name = `${method} ${template}`;
  return {
    checkRequest(query, body) {
      for (const [key, value] of query) {
        const parameter = parameters.map(resolve).find((known) => known.name === key);
        if (!parameter || parameter.schema.enum?.includes(value) === false)
          throw new Error(`${name} takes no ${key}=${value}`);
      }
      if (body) check(requestBody.content["application/json"].schema, body, `The request to ${name}`);
    },
    reply(status, value, { asGiven = false } = {}) {
      const { schema } = resolve(responses[status]).content["application/json"];
      const whole = asGiven ? value : complete(schema, value);
      check(schema, whole, `The reply of ${name}`);
      return whole;
    },
  };
}
