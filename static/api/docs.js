// Starts Swagger UI on the page /api/docs.

// Swagger UI reads descriptions as Markdown, and would drop the <id> of entry:<id> as an unknown tag.
const keepBrackets = (key, value) =>
  key === "description" && typeof value === "string"
    ? value.replace(/`[^`]*`|</g, (found) => (found === "<" ? "&lt;" : found))
    : value;

fetch("/api/schema")
  .then((response) => response.text())
  .then((text) => JSON.parse(text, keepBrackets))
  .then((schema) =>
    SwaggerUIBundle({
      dom_id: "#swagger-ui",
      // The schema names the public address, but this page may call only the one at which it was opened.
      spec: { ...schema, servers: [{ url: location.origin }] },
      deepLinking: true,
      validatorUrl: null, // Otherwise it may ask swagger.io to check the schema.
    }),
  );
