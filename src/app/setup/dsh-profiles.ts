import { join, resolve } from "node:path";
import { distinct, fieldsOf } from "../../model/collections.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { jsonOrNothing } from "../../model/text.ts";
import { isPlainFile, namesIn } from "../../system/disk.ts";
import { dshHome } from "../../system/environment.ts";
import { run } from "../../system/process.ts";
import { readUserFile } from "../../system/user-files.ts";
import type { Needs } from "../machine/machine.ts";
import type { Connected, SetupFlags } from "./agent-files.ts";
import { receiptOf } from "./agent-files.ts";

const PACKAGE = "dsh-wikiskill";
const USUAL_PROFILES = ["web", "headless"];
const TIMEOUT_MS = 300_000;

/** Has DSH's own command add the plugin to each profile, or take it out of those that `setup` added it to. */
export async function editDshProfiles(
  machine: Needs<"options" | "state" | "progress">,
  { remove, dryRun }: SetupFlags,
): Promise<Connected> {
  const { env, packageDir } = machine.options;
  const manifestOf = (profile: string): string => join(dshHome(env), "profiles", profile, "package.json");
  const hasPlugin = async (profile: string): Promise<boolean> => {
    const manifest = jsonOrNothing((await readUserFile(manifestOf(profile))) ?? "");
    return PACKAGE in fieldsOf(fieldsOf(manifest).dependencies);
  };

  const receipt = receiptOf(machine, "dsh");
  const existing = (await namesIn(join(dshHome(env), "profiles"))).filter((name) =>
    isPlainFile(manifestOf(name)),
  );
  const candidates = remove
    ? (await receipt.read()).dshProfiles
    : existing.length > 0
      ? existing
      : USUAL_PROFILES;
  const profiles: string[] = [];
  for (const profile of candidates)
    if ((await hasPlugin(profile)) === Boolean(remove)) profiles.push(profile);
  const report = { files: profiles.map(manifestOf), notes: [] };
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
