// Switching meaning on and off, against a hub on loopback that has no real model.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished } from "vitest";
import { MeaningFolder } from "../../src/store/meaning/folder.ts";
import { stage } from "../../src/store/meaning/install.ts";
import { DEFAULT_MODEL, sourceOf } from "../../src/store/meaning/sources.ts";
import { ask, startDashboard } from "../support/dashboard.js";
import { lesson } from "../support/lessons.js";
import { writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

const BERT = JSON.stringify({ model_type: "bert" });
const REVISION = "a".repeat(40);

/** `answer` gives the body for a path, or nothing for a 404. As a proxy, it notes each tunnel and refuses it. */
async function startHub(answer) {
  const asked = [];
  const server = createServer(({ url }, response) => {
    asked.push(url);
    const body = answer(url);
    response.writeHead(body === undefined ? 404 : 200).end(body);
  });
  server.on("connect", ({ url }, socket) => {
    asked.push(`CONNECT ${url}`);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, asked, env: { HF_ENDPOINT: `${url}/`, npm_config_registry: url } };
}

const listing = (...names) =>
  JSON.stringify({ sha: REVISION, siblings: names.map((rfilename) => ({ rfilename })) });

test("nothing is fetched until it is switched on, and then only the pinned files are accepted", async ({
  machine,
}) => {
  const { asked, env } = await startHub(() => "{}");
  await machine.record(lesson(), { env });
  expect(await machine.found("lockfile", { env })).toEqual(["stale-lockfile"]);
  expect(asked).toEqual([]);

  expect(await machine.attempt("meaning", "on", { env })).toMatchObject({
    exit: 1,
    error: expect.stringContaining("is not the file that was pinned"),
  });
  expect(asked).toEqual([`/${DEFAULT_MODEL.model}/resolve/${DEFAULT_MODEL.revision}/config.json`]);
  expect(await machine.json("meaning", "status")).toMatchObject({
    ok: true,
    state: "off",
    summary: expect.stringContaining("did not finish"),
  });
});

test("it goes through the proxy, and a failure names the ways out", async ({ machine }) => {
  const [hub, proxy] = [await startHub(() => "{}"), await startHub(() => undefined)];
  const { error } = await machine.attempt("meaning", "on", { env: { ...hub.env, HTTP_PROXY: proxy.url } });
  expect([hub.asked, proxy.asked]).toEqual([[], [`CONNECT ${new URL(hub.url).host}`]]);
  expect(error).toMatch(/^Cannot fetch http.*403.*HTTPS_PROXY.*HF_ENDPOINT/);
});

describe("a model that is named", () => {
  test("is fetched at one revision, and its runtime must be the pinned one", async ({ world }) => {
    const files = ["README.md", "config.json", "tokenizer.json", "model.safetensors", "onnx/model.onnx"];
    const { asked, env } = await startHub((path) => (path.startsWith("/api/") ? listing(...files) : BERT));
    const source = await sourceOf("acme/tiny", undefined, env);
    await expect(stage({ env }, source, MeaningFolder.in(world.dir))).rejects.toThrow(
      /onnxruntime-common.*not the file that was pinned/,
    );
    expect([...new Set(asked)].slice(1, -1)).toEqual(
      files.slice(1, -1).map((name) => `/acme/tiny/resolve/${REVISION}/${name}`),
    );
  });

  test("comes as its ONNX export if it is no BERT, and without one is refused before its weights are fetched", async () => {
    const bare = ["config.json", "tokenizer.json", "model.safetensors"];
    const { env } = await startHub((path) => {
      if (!path.startsWith("/api/")) return JSON.stringify({ model_type: "modernbert" });
      return path.includes("exported") ? listing(...bare, "onnx/model.onnx") : listing(...bare);
    });
    expect((await sourceOf("acme/exported", undefined, env)).files.at(-1).path).toBe("model/onnx/model.onnx");
    await expect(sourceOf("acme/bare", undefined, env)).rejects.toThrow("has no ONNX file");
  });

  test("whose files the hub withholds is refused with the hub's answer", async () => {
    const files = listing("config.json", "tokenizer.json", "model.safetensors");
    const { env } = await startHub((path) => (path.startsWith("/api/") ? files : undefined));
    await expect(sourceOf("acme/gated", undefined, env)).rejects.toThrow(/config\.json.*answered 404/);
  });

  test.for([
    ["acme/absent", "offers no such model (it answered 404)"],
    ["acme/no-weights", "has no weights"],
    ["acme/no-tokenizer", "has no tokenizer.json"],
    ["tiny", "neither a folder nor a model's name"],
    ["", "neither a folder nor a model's name"],
  ])("%j is refused: %s", async ([name, reason]) => {
    const models = {
      "no-weights": listing("config.json"),
      "no-tokenizer": listing("config.json", "model.onnx"),
    };
    const { env } = await startHub((path) => models[/acme\/([\w-]+)/.exec(path)[1]]);
    await expect(sourceOf(name, undefined, env)).rejects.toThrow(reason);
  });
});

test("while the model is missing, words answer, doctor says so, and `off` clears it away", async ({
  machine,
}) => {
  await machine.record(lesson());
  writeFiles(machine.root, { "meaning/installed.json": JSON.stringify(DEFAULT_MODEL) });
  expect(await machine.json("search", "lockfile")).toMatchObject({
    results: [{ patternId: "stale-lockfile" }],
    warnings: [expect.stringContaining("words answered")],
  });
  const dashboard = await startDashboard(machine);
  const { text } = await ask(dashboard.url, "api/patterns?q=lockfile");
  await dashboard.stop();
  expect(JSON.parse(text)).toMatchObject({ total: 1, notice: { kind: "meaning-not-ready" } });
  expect((await machine.json("doctor")).checks.find(({ name }) => name === "meaning")).toMatchObject({
    status: "warn",
    detail: expect.stringMatching(/words answer.*config\.json is missing/),
    fix: expect.stringContaining("wikiskill meaning on"),
  });
  expect(await machine.json("meaning", "off")).toMatchObject({ ok: true, state: "off" });
  expect(existsSync(join(machine.root, "meaning"))).toBe(false);
});
