// Starts Swagger UI on the page /api/docs.
fetch("/api/schema")
  .then((response) => response.json())
  .then((schema) =>
    SwaggerUIBundle({
      dom_id: "#swagger-ui",
      // The schema names the public address, but this page may call only the one at which it was opened.
      spec: { ...schema, servers: [{ url: location.origin }] },
      deepLinking: true,
      validatorUrl: null, // Otherwise it may ask swagger.io to check the schema.
    }),
  );
