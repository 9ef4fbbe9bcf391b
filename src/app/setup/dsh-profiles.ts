import { join, resolve } from "node:path";
import { distinct, fieldsOf } from "../../model/collections.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { jsonOrNothing } from "../../model/text.ts";
import { isPlainFile, namesIn } from "../../system/disk.ts";
import { dshHome } from "../../system/environment.ts";
import { run } from "../../system/process.ts";
import { readUserFile } from "../../system/user-files.ts";
import type { Needs } from "../machine/machine.ts";
import { receiptOf } from "./agent-files.ts";
import type { Connected, SetupFlags } from "./file-changes.ts";
import { PACKAGE } from "./installation.ts";

const USUAL_PROFILES = ["web", "headless"];
const TIMEOUT_MS = 300_000;

/** Has DSH's own command add the plugin to each profile, or take it out of those that `setup` added it to. */
export async function editDshProfiles(
  machine: Needs<"options" | "state" | "progress">,
  { remove, dryRun }: SetupFlags,
): Promise<Connected> {
  const { env, packageDir } = machine.options;
  const receipt = receiptOf(machine, "dsh");
  const existing = await profilesIn(env);
  const connected = await profilesWithPlugin(env);
  const profiles = remove
    ? (await receipt.read()).dshProfiles.filter((profile) => connected.includes(profile))
    : (existing.length > 0 ? existing : USUAL_PROFILES).filter((profile) => !connected.includes(profile));
  const report = { files: profiles.map((profile) => manifestOf(env, profile)), notes: [] };
  if (dryRun) return report;

  for (const profile of profiles) {
    machine.progress(`Changing DSH's profile ${profile}`);
    const args = [
      "plugin",
      "--profile",
      profile,
      ...(remove ? ["remove", PACKAGE] : ["add", resolve(packageDir)]),
    ];
    const { code, stdout, stderr } = await run("dsh", args, { env, timeoutMs: TIMEOUT_MS }).catch(() => {
      throw new WikiSkillError("not-found", "dsh is not on PATH.");
    });
    const said = (stderr.trim() || stdout.toString().trim()).slice(-500);
    if (code !== 0)
      throw new WikiSkillError(
        "run-failed",
        `\`dsh ${args.join(" ")}\` failed. It needs pnpm on PATH. ${said}`,
      );
    if (!remove)
      await receipt.update(({ dshProfiles = [] }) => ({ dshProfiles: distinct([...dshProfiles, profile]) }));
  }
  if (remove) machine.state.connections.forget("dsh");
  return report;
}

function manifestOf(env: NodeJS.ProcessEnv, profile: string): string {
  return join(dshHome(env), "profiles", profile, "package.json");
}

async function profilesIn(env: NodeJS.ProcessEnv): Promise<string[]> {
  return (await namesIn(join(dshHome(env), "profiles"))).filter((profile) =>
    isPlainFile(manifestOf(env, profile)),
  );
}

export async function profilesWithPlugin(env: NodeJS.ProcessEnv): Promise<string[]> {
  const connected: string[] = [];
  for (const profile of await profilesIn(env)) {
    const manifest = jsonOrNothing((await readUserFile(manifestOf(env, profile))) ?? "");
    if (PACKAGE in fieldsOf(fieldsOf(manifest).dependencies)) connected.push(profile);
  }
  return connected;
}
