import { randomBytes } from "node:crypto";
import { resolve } from "node:path";
import type * as z from "zod";
import { MINUTE_MS } from "../../model/durations.ts";
import { invalidInput, messageOf, validate } from "../../model/errors.ts";
import { withoutBlanks } from "../../model/fields.ts";
import { type Board, board, type Declaration } from "../../model/guard.ts";
import { count } from "../../model/text.ts";
import { guardInput } from "../../model/tool-inputs.ts";
import { liveClaims, withClaims, withoutClaims } from "../../rules/guard/claims.ts";
import { isWithin } from "../../rules/guard/paths.ts";
import { fingerprintOf, kindOf } from "../../system/disk.ts";
import { expandPath } from "../../system/environment.ts";
import { countFiles, locate, sha256Of } from "../../system/guard-facts.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { agentOf, logDecision } from "./guard-log.ts";

type GuardInput = z.output<typeof guardInput>;
/** `Omit` alone would collapse the union; the condition applies it to each kind in turn. */
type Unstamped<Kind> = Kind extends Declaration ? Omit<Kind, "id" | "expiresAt"> : never;
type Particulars = Unstamped<Declaration>;

export interface Guarded extends Partial<Board> {
  ok: true;
  id?: string;
  expiresAt?: string;
  note: string;
}

/** The guard tool. A declaration is added to `declarations`; claims are on disk, for every process to see. */
export async function useGuard(
  machine: Needs<"options" | "settings" | "identity" | "sharing" | "state">,
  caller: Caller,
  request: unknown,
  declarations: Declaration[] = [],
): Promise<Guarded> {
  const input = validate(guardInput, withoutBlanks(request));
  if (input.action === "board") return boardOf(await machine.state.claims.read());
  const log = (ok: boolean, text: string): Promise<void> =>
    logDecision(
      machine,
      caller,
      { kind: input.action === "prepare" ? "guard" : "claim", ok, text },
      JSON.stringify(input),
    );
  try {
    const result =
      input.action === "prepare"
        ? await prepare(machine, caller, input, declarations)
        : await changeClaims(machine, caller, input);
    await log(true, result.note);
    return result;
  } catch (error) {
    await log(false, messageOf(error));
    throw error;
  }
}

async function prepare(
  machine: Needs<"options" | "settings">,
  caller: Caller,
  input: GuardInput,
  declarations: Declaration[],
): Promise<Guarded> {
  const { declarationMinutes } = machine.settings();
  const stamp = { id: randomBytes(4).toString("hex"), expiresAt: inMinutes(declarationMinutes) };
  const particulars = await particularsOf(input, (path) => fullPath(machine, caller, path));
  declarations.push({ ...stamp, ...particulars });
  return {
    ok: true,
    ...stamp,
    note: `Declared. It allows one command, within ${count(declarationMinutes, "minute")}.`,
  };
}

async function particularsOf(input: GuardInput, fullPathOf: (path: string) => string): Promise<Particulars> {
  const { targets, target } = input;
  if ([targets?.length, target, input.scope].filter(Boolean).length !== 1)
    throw invalidInput(
      "Give one of targets (to delete), scope (to delete in bulk) and target (to push or publish).",
    );
  if (targets?.some((path) => /[*?]/.test(path)))
    throw invalidInput("targets: name each path; a wildcard covers nothing.");
  if (targets?.length)
    return { kind: "delete", targets: targets.map((path) => locate(fullPathOf(path), false)) };
  if (target) {
    const words = target.toLowerCase().split(/[\s,]+/);
    return {
      kind: "publish",
      target: [...words, ...words.flatMap((word) => (URL.canParse(word) ? new URL(word).hostname : []))],
    };
  }

  const bulk = validate(
    guardInput.required({ scope: true, expectedCount: true, backup: true, backupSha256: true }),
    input,
  );
  const { expectedCount } = bulk;
  const scope = locate(fullPathOf(bulk.scope));
  const backup = locate(fullPathOf(bulk.backup));
  if ((await kindOf(backup)) !== "file" || isWithin(backup, scope))
    throw invalidInput("backup: must be a file, such as an archive, outside the scope.");
  const fingerprint = fingerprintOf(backup);
  const declaredHash = bulk.backupSha256
    .trim()
    .toLowerCase()
    .replace(/^sha-?256:/, "");
  if ((await sha256Of(backup)) !== declaredHash)
    throw invalidInput("backupSha256: is not the SHA-256 of that file.");
  const present = countFiles(scope, undefined, expectedCount);
  if (present < expectedCount)
    throw invalidInput(`expectedCount: ${scope} holds only ${count(present, "file")}.`);
  return { kind: "bulk", scope, expectedCount, backup, fingerprint };
}

async function changeClaims(
  machine: Needs<"options" | "settings" | "state">,
  caller: Caller,
  { action, paths: typed = [], owner, revision }: GuardInput,
): Promise<Guarded> {
  const agent = agentOf(caller);
  const now = new Date().toISOString();
  const wanted = typed.map((path) => locate(fullPath(machine, caller, path)));
  if (action === "claim" && wanted.length === 0) throw invalidInput("paths: name what to claim.");
  const expiresAt = inMinutes(machine.settings().claimMinutes);
  const claims = wanted.map((path) => ({ path, agent, owner: owner ?? agent, expiresAt }));
  let changed = board.parse({});
  await machine.state.claims.update((stored) => {
    const current = board.parse(stored);
    changed =
      action === "claim"
        ? withClaims(current, claims, now, revision)
        : withoutClaims(current, agent, wanted, now, revision);
    return changed;
  });
  return boardOf(changed, `${action === "claim" ? "Claimed" : "Released"} ${typed.join(", ") || "all"}.`);
}

function boardOf(current: Board, note?: string): Guarded {
  const claims = liveClaims(current, new Date().toISOString());
  return {
    ok: true,
    revision: current.revision,
    claims,
    note: note ?? `${count(claims.length, "path")} claimed.`,
  };
}

function fullPath({ options }: Needs<"options">, { cwd }: Caller, path: string): string {
  return path.startsWith("~") ? expandPath(path, options.env) : resolve(cwd, path);
}

function inMinutes(minutes: number): string {
  return new Date(Date.now() + minutes * MINUTE_MS).toISOString();
}
