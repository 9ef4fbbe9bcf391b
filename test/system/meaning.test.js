// The real model and its real runtime, fetched as a user would. The tests share one machine, and run in order.
import { appendFileSync, cpSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { dot, unit } from "../../src/rules/meaning/vectors.ts";
import { MeaningFolder } from "../../src/store/meaning/folder.ts";
import { readVectors } from "../../src/store/meaning/vector-file.ts";
import { loadEncoder } from "../../src/system/encoder/encoder.ts";
import { tokenizerOf } from "../../src/system/encoder/tokenizer.ts";
import { ask, startDashboard } from "../support/dashboard.js";
import { failureKinds, lesson, lessonOf } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { NETWORK, servicesOf } from "../support/meaning.js";
import { atTerminal } from "../support/terminal.js";
import { World } from "../support/world.js";

const LESSONS = [lesson(), ...failureKinds().map((kind) => lessonOf(kind))];
const CHINESE = "安装依赖时提示锁文件和依赖清单不一致";
const SOON = { timeout: 60_000, interval: 250 };
const world = new World();
const machine = world.machine("alice");
const folder = MeaningFolder.in(machine.root);

const switchOn = (...flags) => machine.attempt("meaning", "on", ...flags, { env: NETWORK });
const pointers = async (request) => (await machine.json("recall", "--request", request)).results;
const vectorCount = async () => (await readVectors(folder.vectorsFile)).vectors.length;

async function endService() {
  const [pid] = servicesOf(machine);
  process.kill(pid, "SIGKILL");
  await expect.poll(() => existsSync(`/proc/${pid}/fd/0`), SOON).toBe(false);
}

beforeAll(async () => {
  await machine.record(LESSONS);
  expect(await machine.found(CHINESE)).toEqual([]);
  expect(await switchOn()).toMatchObject({ ok: true, state: "ready", indexed: LESSONS.length });
});

afterAll(async () => {
  await machine.run("meaning", "off");
  await world.end();
});

test("a request finds its lesson in another language, or in other words, and an unrelated one finds none", async () => {
  expect((await pointers(CHINESE))[0]).toMatchObject({ patternId: "stale-lockfile", why: "its meaning" });
  expect((await machine.found("Die Sperrdatei passt nicht zu den Abhängigkeiten"))[0]).toBe("stale-lockfile");
  for (const request of [
    "Give the login page a dark theme",
    "把首页的轮播图改成三秒切换一次",
    "好的，就这样吧",
    "danke, das passt",
  ])
    expect([request, await pointers(request)]).toEqual([request, []]);
  expect((await machine.json("recall", { input: CHINESE })).results).toEqual([]);
});

test("two agents, their hooks and the dashboard share one service", async () => {
  const before = servicesOf(machine);
  const agents = [await connectMcp(machine), await connectMcp(machine)];
  for (const { call } of agents)
    expect((await call("search", { query: CHINESE })).results[0].patternId).toBe("stale-lockfile");

  // A hook waits only briefly for the model, which a busy machine may outlast.
  let session = 0;
  const told = () => {
    const payload = {
      hook_event_name: "UserPromptSubmit",
      session_id: `s${session++}`,
      cwd: machine.cwd,
      prompt: CHINESE,
    };
    return machine.text("hook", "claude", { input: JSON.stringify(payload) });
  };
  await expect.poll(told, SOON).toContain("[stale-lockfile]");

  const dashboard = await startDashboard(machine);
  const { text } = await ask(dashboard.url, `api/patterns?q=${encodeURIComponent(CHINESE)}`);
  expect(text).toContain("Matched its meaning");
  await Promise.all([dashboard.stop(), ...agents.map(({ client }) => client.close())]);
  expect(servicesOf(machine)).toEqual(before);
  expect(before).toHaveLength(1);
});

test("a new lesson is found at once, and its purge takes its vector", async () => {
  const { id } = await machine.record({
    patternId: "garbled",
    kind: "failure",
    title: "重定向到文件后中文变成乱码",
    rootCause: "控制台用的是系统代码页。",
    general: "把输出编码设为统一码。",
  });
  expect((await machine.found("Chinese text is garbled after redirecting output"))[0]).toBe("garbled");
  await expect.poll(vectorCount, SOON).toBe(LESSONS.length + 1);

  await endService();
  await machine.json("purge", id);
  await atTerminal(machine, ["review"], ["m"]);
  await machine.json("sync");
  expect(await vectorCount()).toBe(LESSONS.length);
});

test("with a damaged model words answer, and `on` mends it without indexing again", async () => {
  const indexedAt = statSync(folder.vectorsFile).mtimeMs;
  appendFileSync(join(folder.model, "tokenizer_config.json"), " ");
  expect((await machine.found("npm ci lockfile"))[0]).toBe("stale-lockfile");
  expect(await machine.attempt("meaning", "status")).toMatchObject({ exit: 1, state: "broken" });

  expect(await switchOn()).toMatchObject({ state: "ready" });
  expect((await machine.found(CHINESE))[0]).toBe("stale-lockfile");
  expect(statSync(folder.vectorsFile).mtimeMs).toBe(indexedAt);
});

test("whoever records a known lesson in another language is shown the original", async () => {
  const twin = {
    patternId: "suo-wen-jian",
    kind: "failure",
    title: "npm ci 拒绝锁文件",
    rootCause: "手工改了 package.json，锁文件没有跟着更新。",
    general: "通过包管理器来修改依赖。",
  };
  // A writer waits only briefly for the model, which a busy machine may outlast.
  await machine.found(CHINESE);
  let attempt = 0;
  const similar = async () => {
    const patternId = `${twin.patternId}-${attempt++}`;
    const { similar } = await machine.record({ ...twin, patternId });
    await machine.json("curate", "retract", patternId, "--reason", "A twin.");
    return similar.map((result) => result.patternId);
  };
  await expect.poll(similar, SOON).toEqual(["stale-lockfile"]);
});

test("a service that was killed is not said to be loading, and a later search brings it back", async () => {
  await endService();
  expect(await machine.json("meaning", "status")).toMatchObject({ state: "asleep" });
  await expect.poll(() => machine.found(CHINESE), SOON).toContain("stale-lockfile");
});

test("a long note is found by what it says far from its start", async () => {
  const routine = "The team meets on Mondays, and the agenda is kept in the handbook. ".repeat(25);
  const details = `${routine}\n\nThe office printer jams when the paper is damp. Keep the paper in its wrapper.`;
  await machine.record(lesson({ patternId: "handbook", title: "Notes for newcomers", details }));
  expect((await pointers("打印机老是卡纸，是不是纸受潮了"))[0]).toMatchObject({ patternId: "handbook" });
});

test("the tokens are those of the library with its whole vocabulary", () => {
  const [definition, config] = ["tokenizer.json", "tokenizer_config.json"].map((name) =>
    JSON.parse(readFileSync(join(folder.model, name), "utf8")),
  );
  const [whole, thrifty] = [new Tokenizer(definition, config), tokenizerOf(definition, config)];
  const texts = [CHINESE, "😀 𠮷 ﬁn Größe", ...LESSONS.map(({ title }) => title)];
  expect(texts.map(thrifty)).toEqual(texts.map((text) => whole.encode(text).ids));
});

test("a model's weights, laid out here, give the vectors of its publisher's own export", async () => {
  const vectorsBy = async (name) => {
    expect(await switchOn("--model", name)).toMatchObject({ state: "ready", model: name });
    const encode = await loadEncoder(folder.model, folder.runtime);
    return Promise.all(LESSONS.map(async ({ title }) => unit(await encode(title))));
  };
  const ours = await vectorsBy("sentence-transformers/all-MiniLM-L6-v2");
  const exported = await vectorsBy("Xenova/all-MiniLM-L6-v2");
  // Both are rounded to whole numbers, each in its own way.
  expect(Math.min(...ours.map((vector, index) => dot(vector, exported[index])))).toBeGreaterThan(0.96);
});

test("a folder needs no network, and one that does not run changes nothing", async () => {
  const copy = machine.folder("my models/mini");
  cpSync(folder.model, copy, { recursive: true });
  const offline = { env: { HF_ENDPOINT: "http://127.0.0.1:1", npm_config_registry: "http://127.0.0.1:1" } };
  const fromCopy = () => machine.attempt("meaning", "on", "--model", "../my models/mini", offline);
  expect(await fromCopy()).toMatchObject({ state: "ready", model: copy });

  writeFileSync(join(copy, "onnx", "model_quantized.onnx"), "not a model");
  expect(await fromCopy()).toMatchObject({ exit: 1, error: expect.stringContaining("nothing was changed") });
  expect(await machine.json("meaning", "status")).toMatchObject({ state: "ready" });
});

test("`off` ends the service, and leaves nothing", async () => {
  const [pid] = servicesOf(machine);
  expect(await machine.json("meaning", "off")).toMatchObject({ state: "off" });
  expect(existsSync(folder.path)).toBe(false);
  await expect.poll(() => existsSync(`/proc/${pid}/fd/0`), SOON).toBe(false);
});
