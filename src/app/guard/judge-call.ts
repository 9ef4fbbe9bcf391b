import { join, resolve } from "node:path";
import { AGENT, profileOf, settingsFiles } from "../../agents/all.ts";
import { gitConfigAround } from "../../git/work-trees.ts";
import type { Decision, Declaration } from "../../model/guard.ts";
import { parseRemote } from "../../model/remote.ts";
import type { Preferences } from "../../model/settings.ts";
import { type Call, effectsOfCall } from "../../rules/guard/calls.ts";
import { liveClaims } from "../../rules/guard/claims.ts";
import type { Effect } from "../../rules/guard/effects.ts";
import { type GuardFacts, judge } from "../../rules/guard/judge.ts";
import { SkillDir } from "../../store/skills/installed-skills.ts";
import { fingerprintOf } from "../../system/disk.ts";
import { defaultSkillDir, dshHome, expandPath, homeOf } from "../../system/environment.ts";
import { countFiles, isAnotherProgram, locate } from "../../system/guard-facts.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { agentSkillDirs, checkoutSkillDirs } from "../machine/skill-dirs.ts";
import { agentOf } from "./guard-log.ts";

const SYSTEM_FOLDERS = ["/bin", "/boot", "/etc", "/lib", "/sbin", "/usr", "/System"];
const SHARED_FOLDERS = ["/home", "/Users", "/opt", "/tmp", "/var"];

export type GuardSettings = Pick<
  Preferences,
  "guardEnabled" | "selfProtection" | "protectedPaths" | "skillDirs"
>;

/** Judges one tool call. It changes nothing: spending declarations and logging are the caller's. */
export function judgeCall(
  machine: Needs<"options" | "settings" | "state" | "store">,
  settings: GuardSettings,
  caller: Caller,
  call: Omit<Call, "cwd">,
  declarations: readonly Declaration[] = [],
): Decision {
  const { env } = machine.options;
  const effects = effectsOfCall({ ...call, cwd: caller.cwd }, env, homeOf(env));
  const text = JSON.stringify(call.arguments) ?? "";
  const facts: GuardFacts =
    effects.length > 0
      ? gatherFacts(machine, settings, caller, declarations, text)
      : { ours: [], locate, isAnotherProgram, isProposal: () => false };
  // DSH reads .env files, and these variables would point it at another store with other settings.
  const envFiles = /WIKISKILL_|DSH_HOME/.test(text)
    ? effects.flatMap((effect) =>
        effect.kind === "write" && /[\\/]\.env[^\\/]*$/.test(effect.path.text)
          ? [locate(effect.path.text)]
          : [],
      )
    : [];
  const { rules } = facts;
  return judge(effects, {
    ...facts,
    rules: rules && { ...rules, switches: [...rules.switches, ...envFiles] },
  });
}

/** Answers as the enabled guard would to an agent that has declared nothing, and runs nothing. */
export async function checkCommand(
  machine: Needs<"options" | "settings" | "state" | "store">,
  caller: Caller,
  command: string,
  shell = "bash",
): Promise<{ ok: true; allowed: boolean; reason: string }> {
  const settings = { ...machine.settings(), guardEnabled: true };
  const { allowed, reason } = judgeCall(machine, settings, caller, { name: shell, arguments: { command } });
  return { ok: true, allowed, reason: allowed ? "It deletes and publishes nothing." : reason };
}

function gatherFacts(
  machine: Needs<"options" | "settings" | "state" | "store">,
  settings: GuardSettings,
  caller: Caller,
  declarations: readonly Declaration[],
  text: string,
): GuardFacts {
  const { store, options } = machine;
  const { env } = options;
  const locateAll = (paths: readonly string[]): string[] =>
    paths.map((path) => locate(expandPath(path, env)));
  const skillDirs = locateAll([defaultSkillDir(env), ...settings.skillDirs, ...agentSkillDirs(machine)]);
  const inCheckouts = machine.state.installs
    .readNow()
    .checkouts.flatMap((checkout) => checkoutSkillDirs(machine, checkout));
  const installed = [...skillDirs.map((dir) => new SkillDir(dir, store.root)), ...inCheckouts].flatMap(
    (dir) => dir.list().map(({ path }) => path),
  );
  const now = new Date().toISOString();
  return {
    ours: settings.selfProtection ? locateAll([store.root, ...installed]) : [],
    locate,
    isAnotherProgram,
    isProposal: (merge) => isProposal(machine, merge, text),
    rules: settings.guardEnabled
      ? {
          switches: locateAll([
            store.root,
            join(options.packageDir, "dist"),
            ...Object.values(AGENT).flatMap((agent) => settingsFiles(agent, profileOf(agent, env))),
            ...["profiles", "settings.yaml", "cordis.patch.yml", ".env"].map((name) =>
              join(dshHome(env), name),
            ),
          ]),
          sealed: [
            ...skillDirs,
            ...locateAll([
              "~/.ssh",
              "~/.gnupg",
              ...SYSTEM_FOLDERS,
              ...settings.protectedPaths.map((path) =>
                path.startsWith("~") ? path : resolve(caller.cwd, path),
              ),
            ]),
          ],
          pillars: locateAll(["~", dshHome(env), ...SHARED_FOLDERS]),
          workspace: locate(caller.cwd),
          declarations: declarations.filter(({ expiresAt }) => expiresAt > now),
          claims: liveClaims(machine.state.claims.readNow(), now).filter(
            ({ agent }) => agent !== agentOf(caller),
          ),
          countFiles,
          fingerprintOf,
        }
      : undefined,
  };
}

/** Any pull request of the team's repository counts, since one that changes the policy decides who may publish. */
function isProposal(
  machine: Needs<"settings">,
  { cwd, words }: Effect & { kind: "merge" },
  wholeCall: string,
): boolean {
  const { remote } = machine.settings();
  if (words.some((word) => word.startsWith("wikiskill/"))) return true;
  const name = remote && parseRemote(remote).path.split("/").slice(-2).join("/").toLowerCase();
  const clues = [...words, wholeCall, cwd && gitConfigAround(cwd)].join("\n").toLowerCase();
  if (!name) return false;
  // A mention does not count if it is only the start of a longer name.
  const afterMentions = clues.split(name).slice(1);
  return afterMentions.some((rest) => !/^[\w-]/.test(rest));
}
