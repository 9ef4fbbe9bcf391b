// Where the model and its runtime come from.

import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import * as z from "zod";
import { fieldsOf } from "../../model/collections.ts";
import { invalidInput, validate, WikiSkillError } from "../../model/errors.ts";
import { BERT_KINDS, type Installation, MODEL_FILES, WEIGHT_FILES } from "../../model/meaning.ts";
import { withoutCredentials } from "../../model/remote.ts";
import { decodeText, parseJson } from "../../model/text.ts";
import { fingerprintOf, kindOf } from "../../system/disk.ts";
import { whyUnreachable } from "../../system/download.ts";
import { expandPath } from "../../system/environment.ts";
import { request } from "../../system/http.ts";

/** Of the small models that were measured, it finds most across languages, and is the quickest. */
export const DEFAULT_MODEL = {
  model: "ibm-granite/granite-embedding-107m-multilingual",
  revision: "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
  files: {
    "model/config.json": "aa3b6a5d1d6efeacdb844fb8ba773556463af2195003ad5e70a6f014d11be9cf",
    "model/tokenizer.json": "7fc9e475f2ac473f070052d92b0c46ec2b91d9cd672935feb6fd837a65d33f78",
    "model/tokenizer_config.json": "740c9d63e16f34a7915b4c2be299db105d1fd2e6753f2a981769a353f8902280",
    "model/1_Pooling/config.json": "7fae3727656cff4a760964a58f1e4b31695c97c75d2e26346df32a87d494bbca",
    "model/model.safetensors": "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
  },
} satisfies Installation;

/** The last release that runs on Intel Macs too. */
const RUNTIME_VERSION = "1.23.2";
export const RUNTIME_PACKAGES = {
  "onnxruntime-common": "5e8c5c969c1695e33d1810cfa5f593de8343de3eb1b6f561b42dd3dcf048d9be",
  "onnxruntime-node": "fe70e8de46560c57c2dfb7170770da32dbb21684504a5c904346c44a56e154f2",
};

const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;
const HUB_TIMEOUT_MS = 60_000;
const IN_MODEL = "model/";

const hubListing = z.object({
  sha: z.string().regex(/^[0-9a-f]{40}$/),
  siblings: z.array(z.object({ rfilename: z.string(), lfs: z.object({ sha256: z.string() }).nullish() })),
});

/** One file to fetch. With no `sha256`, it is pinned as it first arrives. */
export interface Wanted {
  /** In the meaning folder. */
  path: string;
  from: { url: string } | { file: string };
  sha256?: string;
}

/** A model's files, on the hub or in a folder. */
interface ModelFiles {
  has(name: string): boolean;
  read(name: string): Promise<string>;
}

export interface Source {
  model: string;
  revision?: string;
  files: Wanted[];
}

/** With no name, it is the model that is installed, or else the default. A model that is known stays at its revision. */
export async function sourceOf(
  named: string | undefined,
  installed: Installation | undefined,
  env: NodeJS.ProcessEnv,
): Promise<Source> {
  const known = [installed, DEFAULT_MODEL].find((each) => each && (named ?? each.model) === each.model);
  if (known && (known.revision || named === undefined)) return pinnedSource(known, env);
  const name = named?.trim() ?? "";
  const folder = resolve(expandPath(name, env));
  if (name !== "" && (await kindOf(folder)) === "folder") return folderSource(folder);
  if (HUB_NAME.test(name)) return hubSource(name, env);
  throw invalidInput(
    `"${name}" is neither a folder nor a model's name on the hub, such as ${DEFAULT_MODEL.model}.`,
  );
}

/** A machine with no network takes the package from the model's folder. */
export function runtimePackage(
  name: string,
  sha256: string,
  { model, revision }: Source,
  env: NodeJS.ProcessEnv,
): Wanted {
  const path = `${name}-${RUNTIME_VERSION}.tgz`;
  const file = join(model, path);
  if (!revision && fingerprintOf(file)) return { path, from: { file }, sha256 };
  const registry = env.npm_config_registry || env.NPM_CONFIG_REGISTRY || "https://registry.npmjs.org";
  return { path, from: { url: `${withoutLastSlash(registry)}/${name}/-/${path}` }, sha256 };
}

function pinnedSource({ model, revision, files }: Installation, env: NodeJS.ProcessEnv): Source {
  const wanted = Object.entries(files)
    .filter(([path]) => path.startsWith(IN_MODEL))
    .map(([path, sha256]) => {
      const name = path.slice(IN_MODEL.length);
      return {
        path,
        from: revision ? onHub(model, revision, name, env) : { file: join(model, name) },
        sha256,
      };
    });
  return { model, revision, files: wanted };
}

async function folderSource(folder: string): Promise<Source> {
  const names = await filesAmong(folder, {
    has: (name) => fingerprintOf(join(folder, name)) !== "",
    read: async (name) => decodeText(await readFile(join(folder, name))),
  });
  return {
    model: folder,
    files: names.map((name) => ({ path: IN_MODEL + name, from: { file: join(folder, name) } })),
  };
}

async function hubSource(model: string, env: NodeJS.ProcessEnv): Promise<Source> {
  const hub = withoutCredentials(hubOf(env));
  const reply = await askHub(`${hubOf(env)}/api/models/${model}?blobs=true`, hub);
  if (!reply.ok)
    throw new WikiSkillError(
      "not-found",
      `There is no folder ${model}, and ${hub} offers no such model (it answered ${reply.status}).`,
    );
  const { sha: revision, siblings } = validate(
    hubListing,
    await reply.json().catch(() => undefined),
    `The answer of ${hub}`,
  );
  const checksums = new Map(siblings.map(({ rfilename, lfs }) => [rfilename, lfs?.sha256]));
  const names = await filesAmong(model, {
    has: (name) => checksums.has(name),
    async read(name) {
      const file = await askHub(onHub(model, revision, name, env).url, hub);
      if (file.ok) return file.text();
      throw new WikiSkillError(
        "remote-unreachable",
        `Cannot fetch ${name} of ${model}: ${hub} answered ${file.status}. A gated model has to come from a folder.`,
      );
    },
  });
  const files = names.map((name) => ({
    path: IN_MODEL + name,
    from: onHub(model, revision, name, env),
    sha256: checksums.get(name),
  }));
  return { model, revision, files };
}

function askHub(url: string, hub: string): ReturnType<typeof request> {
  return request(url, {}, HUB_TIMEOUT_MS).catch((error: unknown) => {
    throw new WikiSkillError(
      "remote-unreachable",
      `Cannot reach ${hub}: ${whyUnreachable(error)}. HF_ENDPOINT names a mirror.`,
    );
  });
}

/** It refuses a model that cannot run, before its weights are fetched. */
async function filesAmong(model: string, { has, read }: ModelFiles): Promise<string[]> {
  const offered = WEIGHT_FILES.filter(has);
  if (offered.length === 0)
    throw invalidInput(`${model} has no weights: none of ${WEIGHT_FILES.join(", ")}.`);
  const missing = [MODEL_FILES.config, MODEL_FILES.tokenizer].filter((name) => !has(name));
  if (missing.length > 0) throw invalidInput(`${model} has no ${missing.join(" and no ")}.`);

  const config = parseJson(await read(MODEL_FILES.config), `The ${MODEL_FILES.config} of ${model}`);
  const isBert = BERT_KINDS.some((kind) => kind === fieldsOf(config).model_type);
  const weights = offered.find((name) => isBert || name.endsWith(".onnx"));
  if (!weights)
    throw invalidInput(
      `${model} has no ONNX file, which it needs unless it is one of ${BERT_KINDS.join(", ")}.`,
    );
  return [...Object.values(MODEL_FILES).filter(has), weights];
}

function onHub(model: string, revision: string, name: string, env: NodeJS.ProcessEnv): { url: string } {
  return { url: `${hubOf(env)}/${model}/resolve/${revision}/${name}` };
}

function hubOf(env: NodeJS.ProcessEnv): string {
  return withoutLastSlash(env.HF_ENDPOINT?.trim() || "https://huggingface.co");
}

function withoutLastSlash(url: string): string {
  return url.replace(/\/+$/, "");
}
