import { buildSync } from "esbuild";

/** The exports of some TypeScript files, which Node 20 cannot import by itself. */
export function importSource(...paths) {
  const contents = paths.map((path) => `export * from "./${path}";`).join("\n");
  const [bundle] = buildSync({
    stdin: { contents, resolveDir: "." },
    bundle: true,
    platform: "node",
    format: "esm",
    write: false,
  }).outputFiles;
  return import(`data:text/javascript;base64,${Buffer.from(bundle.contents).toString("base64")}`);
}
