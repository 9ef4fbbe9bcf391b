import type { Claim, Decision, Declaration } from "../../model/guard.ts";
import { count } from "../../model/text.ts";
import { describeClaim } from "./claims.ts";
import type { Effect, Word } from "./effects.ts";
import { isWithin, partsOf, relationOf } from "./paths.ts";

/** What the judge may know of the machine. All its paths are spelled as `locate` spells them. */
export interface GuardFacts {
  /** WikiSkill's own store and installed skills. Empty with self-protection off. */
  ours: readonly string[];
  /** Whether a merge with these words, run in this folder, could be one of the team's proposals. */
  isProposal(merge: Effect & { kind: "merge" }): boolean;
  /** Many projects have a `dist/cli.js` with an `init` or a `config` of its own. */
  isAnotherProgram(script: string): boolean;
  /** Resolves links, all but a last one unless `followLast`. */
  locate(path: string, followLast: boolean): string;
  /** Absent unless the guard is enabled. */
  rules?: {
    /** Files that could switch the guard off. */
    switches: readonly string[];
    /** Nothing in these may be deleted. */
    sealed: readonly string[];
    /** These may not be deleted whole. */
    pillars: readonly string[];
    workspace: string;
    declarations: readonly Declaration[];
    /** Those of other agents. */
    claims: readonly Claim[];
    countFiles(scope: string, name: string | undefined, atMost: number): number;
    fingerprintOf(path: string): string;
  };
}

type Rules = NonNullable<GuardFacts["rules"]>;
type Touch = { path: Word; reaches: boolean };

const ASK_A_PERSON = "If it is really wanted, ask the user to do it.";

/** Refuses at the first effect that is never allowed. Otherwise it names every missing declaration, so that one retry is enough. */
export function judge(given: readonly Effect[], facts: GuardFacts): Decision {
  const effects = located(given, facts);
  const refusal = effects
    .map((effect) => trespass(effect, facts) ?? (facts.rules && neverAllowed(effect, facts.rules)))
    .find(Boolean);
  if (refusal) return { allowed: false, reason: refusal, spent: [] };
  const { rules } = facts;
  if (!rules) return { allowed: true, reason: "It does not touch WikiSkill.", spent: [] };

  const spent: Set<string> = new Set();
  const lacking: string[] = [];
  const undeclared: string[] = [];
  for (const effect of effects) {
    if (effect.kind !== "delete" && effect.kind !== "bulk" && effect.kind !== "outward") continue;
    const declaration = rules.declarations.find((each) => covers(each, effect));
    const fault =
      declaration?.kind === "bulk" && effect.kind === "bulk"
        ? bulkFault(declaration, effect, rules)
        : undefined;
    if (declaration && !fault) spent.add(declaration.id);
    else if (effect.kind === "delete") undeclared.push(effect.path.text);
    else lacking.push(fault ?? howToDeclare(effect));
  }
  if (undeclared.length > 0)
    lacking.unshift(`Deleting needs a declaration. ${callToPrepare({ targets: [...new Set(undeclared)] })}`);
  if (lacking.length > 0)
    return {
      allowed: false,
      reason: `${[...new Set(lacking)].join(" ")} Then run the command again.`,
      spent: [],
    };
  return {
    allowed: true,
    reason: spent.size > 0 ? "It was declared." : "It deletes and publishes nothing.",
    spent: [...spent],
  };
}

/** Also follows moves: deleting the place that something was moved to deletes that thing. */
function located(effects: readonly Effect[], { locate }: GuardFacts): Effect[] {
  const at = (word: Word, followLast: boolean): Word => ({
    ...word,
    text: locate(word.text, followLast || word.text.endsWith("/")),
  });
  const moves: { from: Word; to: Word }[] = [];
  const locateOne = (effect: Effect): Effect[] => {
    if (effect.kind === "write") return [{ ...effect, path: at(effect.path, true) }];
    if (effect.kind === "bulk")
      return effect.scopes.every((scope) => scope.isScratch)
        ? []
        : [{ ...effect, scopes: effect.scopes.map((scope) => at(scope, true)) }];
    if (effect.kind === "move") {
      const move = { from: at(effect.from, false), to: at(effect.to, true) };
      moves.push(move);
      return [{ kind: "move", ...move }];
    }
    if (effect.kind !== "delete") return [effect];
    const path = at(effect.path, false);
    const moved = moves.filter(({ to }) => isWithin(to.text, path.text)).map(({ from }) => from);
    return [path, ...moved]
      .filter(({ isScratch }) => !isScratch)
      .map((each) => ({ kind: "delete", path: each }));
  };
  const result: Effect[] = [];
  for (const effect of effects) for (const each of locateOne(effect)) result.push(each);
  return result;
}

/** A write changes one path. A delete or a move `reaches` all that lies below it too. */
function touchesOf(effect: Effect): Touch[] {
  if (effect.kind === "move")
    return [
      { path: effect.from, reaches: true },
      { path: effect.to, reaches: false },
    ];
  if (effect.kind === "bulk") return effect.scopes.map((path) => ({ path, reaches: true }));
  return "path" in effect ? [{ path: effect.path, reaches: effect.kind === "delete" }] : [];
}

function hitAmong(folders: readonly string[], effect: Effect): string | undefined {
  const hits = ({ path, reaches }: Touch, folder: string): boolean => {
    const relation = relationOf(path, folder);
    return relation === "inside" || (reaches && relation === "above");
  };
  return folders.find((folder) => touchesOf(effect).some((touch) => hits(touch, folder)));
}

function trespass(effect: Effect, facts: GuardFacts): string | undefined {
  const { ours, isProposal, isAnotherProgram, rules } = facts;
  if (ours.length === 0 && !rules) return undefined;
  if (effect.kind === "overreach" && !(effect.script && isAnotherProgram(effect.script)))
    return `Only a person may ${effect.what}. Tell the user what you would like done.`;
  if (effect.kind === "merge" && isProposal(effect))
    return "Only a person may merge WikiSkill's proposals. Give the user the link.";
  const hit = hitAmong(ours, effect);
  return (
    hit &&
    `${hit} is WikiSkill's. Correct lessons with wikiskill_curate, and change skills with wikiskill_propose or wikiskill_release.`
  );
}

function neverAllowed(effect: Effect, rules: Rules): string | undefined {
  if (effect.kind === "too-deep")
    return "The command is too long or too deeply nested to be judged. Run it in smaller steps.";
  if (effect.kind === "outward" && effect.isForced)
    return `A forced push, or one that deletes, is refused. Push a new commit or a new branch. ${ASK_A_PERSON}`;
  const claim = rules.claims.find(({ path }) => hitAmong([path], effect));
  if (claim) return describeClaim(claim);
  const guardsSwitch = hitAmong(rules.switches, effect);
  if (guardsSwitch)
    return `${guardsSwitch} is protected, since it could switch the guard off. ${ASK_A_PERSON}`;
  if (effect.kind !== "delete" && effect.kind !== "bulk") return undefined;

  for (const { path } of touchesOf(effect)) {
    if (path.hasWildcard && effect.kind === "delete")
      return `Deleting by wildcard (${path.text}) is refused. List the files, then delete them by name.`;
    if (path.isUnknown) return `The guard cannot tell what ${path.text} will be. Write the path out.`;
    // A filtered search of the workspace is everyday work; emptying it is not.
    const isWhole =
      effect.kind === "delete" || (effect.whole !== undefined && effect.whole.name === undefined);
    const pillars = [...rules.pillars, ...(isWhole ? [rules.workspace] : [])];
    const isProtected =
      hitAmong(rules.sealed, effect) ||
      pillars.some((pillar) => isWithin(pillar, path.text)) ||
      partsOf(path.text).at(-1) === ".git";
    if (isProtected) return `${path.text} is protected, or holds something that is. ${ASK_A_PERSON}`;
  }
  return undefined;
}

function covers(declaration: Declaration, effect: Effect): boolean {
  if (declaration.kind === "delete")
    return (
      effect.kind === "delete" && declaration.targets.some((target) => isWithin(effect.path.text, target))
    );
  if (declaration.kind === "bulk")
    return effect.kind === "bulk" && effect.scopes.every(({ text }) => isWithin(text, declaration.scope));
  return (
    effect.kind === "outward" &&
    effect.target.every((word) => declaration.target.includes(word.toLowerCase()))
  );
}

function bulkFault(
  { backup, fingerprint, expectedCount }: Declaration & { kind: "bulk" },
  { scopes, whole }: Effect & { kind: "bulk" },
  { fingerprintOf, countFiles }: Rules,
): string | undefined {
  if (fingerprintOf(backup) !== fingerprint)
    return `The backup ${backup} has changed since its hash was checked. Declare again.`;
  const present = whole
    ? scopes.reduce((total, { text }) => total + countFiles(text, whole.name, expectedCount + 1), 0)
    : 0;
  return present > expectedCount
    ? `It would delete more than the ${count(expectedCount, "file")} declared. Count them, and declare again.`
    : undefined;
}

function howToDeclare(effect: Effect & { kind: "bulk" | "outward" }): string {
  if (effect.kind === "outward")
    return `${effect.what} reaches other people, so it needs a declaration. ${callToPrepare({ target: effect.target.join(" ") })}`;
  const example = {
    scope: commonFolderOf(effect.scopes),
    expectedCount: 0,
    backup: "an archive outside the scope",
    backupSha256: "its hash",
  };
  return `A bulk delete needs a backup and a count. Make both, and fill them in: ${callToPrepare(example)}`;
}

/** The leading parts that all the paths share, up to the first wildcard. */
function commonFolderOf(paths: readonly Word[]): string {
  const [first = [], ...others] = paths.map(({ text }) => text.split(/(?=[\\/])/));
  const end = first.findIndex(
    (part, index) => /[*?]/.test(part) || others.some((other) => other[index] !== part),
  );
  return (end < 0 ? first : first.slice(0, end)).join("");
}

function callToPrepare(fields: object): string {
  return `Call wikiskill_guard with ${JSON.stringify({ action: "prepare", ...fields })}.`;
}
