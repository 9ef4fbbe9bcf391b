import { PRUNE_GRACE_MINUTES, pruneUnreachable } from "../../git/packing.ts";
import { distinct, fieldsOf } from "../../model/collections.ts";
import { MINUTE_MS } from "../../model/durations.ts";
import { type Entry, entryPath } from "../../model/entries.ts";
import { validate, WikiSkillError } from "../../model/errors.ts";
import { entryId } from "../../model/ids.ts";
import { PATHS } from "../../model/layout.ts";
import { ofType } from "../../model/ledger.ts";
import { withoutCredentials } from "../../model/remote.ts";
import { count } from "../../model/text.ts";
import { parsePurged } from "../../rules/approval/rules-in-force.ts";
import { paragraphs } from "../../rules/wiki/markdown.ts";
import { rewriteOwnHistory } from "../../store/scrub.ts";
import { siteOf } from "../approval/connection.ts";
import { proposeRuleChange } from "../approval/rule-change.ts";
import { ruleFilesAt } from "../approval/trust.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import { forgetPurgedVectors } from "../meaning/forget.ts";

export interface Purge {
  ok: true;
  ids: string[];
  url?: string;
  /** Drafts of the same patterns, which may quote the records. */
  related: string[];
  steps: string[];
  /** The commands of the step that rewrites the remote's history. */
  rewrite: string[];
}

const ERASURE = `Each machine erases its own copy at a \`wikiskill sync\` ${PRUNE_GRACE_MINUTES} minutes or more after it has seen this, even with no remote. Write any playbook again, with \`wikiskill playbook --force\`.`;

/** Proposes that records be dropped everywhere. Nothing goes until a person has approved it. */
export async function purge(machine: Machine, typed: readonly string[]): Promise<Purge> {
  const ids = distinct(typed.map((id) => validate(entryId, id.trim().toLowerCase(), id))).sort();
  const { ledger, localIds } = await machine.knowledge.ledger();
  const local = new Set([...localIds, ...(await machine.knowledge.records("local")).map(({ id }) => id)]);
  const known = new Map<string, Entry>(
    [...(await machine.knowledge.records()), ...ledger].map((entry) => [entry.id, entry]),
  );
  const entries = ids.map((id) => {
    const entry = known.get(id);
    if (entry) return entry;
    throw new WikiSkillError(
      "not-found",
      `There is no record ${id} here. \`wikiskill show PATTERN\` links to each of its records.`,
    );
  });
  const patterns = entries.map((entry) => fieldsOf(entry).patternId);
  const related = ofType(ledger, "draft")
    .filter(({ id, patternId }) => patternId && patterns.includes(patternId) && !ids.includes(id))
    .map(({ id }) => id);

  const ownIds = ids.filter((id) => local.has(id));
  const teamEntries = entries.filter(({ id }) => !local.has(id));
  const teamIds = teamEntries.map(({ id }) => id);
  await machine.state.purges.update(({ requested = [], withheld = [] }) => ({
    requested: distinct([...requested, ...ownIds]),
    withheld: distinct([...withheld, ...teamIds]),
  }));
  const steps = ["If it holds a credential, revoke that now: erasing a copy does not make it secret again."];
  if (ownIds.length > 0)
    steps.push(`Approve the purge of ${count(ownIds.length, "local record")} with \`wikiskill review\`.`);
  if (teamIds.length === 0) return { ok: true, ids, related, steps: [...steps, ERASURE], rewrite: [] };

  const url = await proposeToTeam(machine, teamIds);
  const pathFlags = teamEntries.map((entry) => `--path ${entryPath(entry)}`).join(" ");
  const remote = quoted(withoutCredentials(machine.settings().remote ?? ""));
  return {
    ok: true,
    ids,
    url,
    related,
    steps: [
      ...steps,
      url
        ? `Have a reviewer merge ${url}, and wait for the bot's next run, which deletes the file and compiles the pages without it.`
        : "The ids are now on the branch's purge list. On each machine, approve that with `wikiskill review`.",
      "Only then, with force pushes allowed for the moment, run the commands below. They need git-filter-repo.",
      ...distinct([siteOf(machine.settings())?.afterPurge]),
      ERASURE,
    ],
    rewrite: [
      `git clone --bare --no-local ${remote} purge.git`,
      `git -C purge.git filter-repo --invert-paths --path-glob "${PATHS.knowledge}/*.md" ${pathFlags}`,
      `git -C purge.git push --force --all ${remote}`,
    ],
  };
}

/** Erases this machine's own copies, whenever the purge list has grown or the remote's history was rewritten. */
export async function erasePurged(
  machine: Needs<"knowledge" | "repo" | "state">,
  wasRewritten: boolean,
): Promise<void> {
  const purged = await machine.knowledge.purged();
  if (purged.size === 0) return;
  const { erased, pruneAfter } = await machine.state.purges.read();
  if (wasRewritten || [...purged].some((id) => !erased.includes(id))) {
    await rewriteOwnHistory(machine.repo, machine.state, purged);
    await forgetPurgedVectors(machine);
    await machine.state.purges.update(() => ({
      erased: [...purged],
      pruneAfter: Date.now() + PRUNE_GRACE_MINUTES * MINUTE_MS,
    }));
  } else if (pruneAfter !== undefined && Date.now() >= pruneAfter) {
    await rewriteOwnHistory(machine.repo, machine.state, purged);
    await pruneUnreachable(machine.repo);
    await machine.state.purges.update(() => ({ pruneAfter: undefined }));
  }
}

function proposeToTeam(
  machine: Needs<"options" | "settings" | "identity" | "repo" | "state" | "store" | "progress">,
  ids: readonly string[],
): Promise<string | undefined> {
  return proposeRuleChange(machine, {
    branch: `wikiskill/purge/${ids[0]}`,
    title: `Purge ${count(ids.length, "record")}`,
    body: paragraphs(
      "Merging makes every machine drop these records for good, and never push or import them again:",
      ids.map((id) => `- \`${id}\``).join("\n"),
      "They stay in this repository's history until it is rewritten; `wikiskill purge` printed the steps.",
    ),
    async replace(tip) {
      const { purged } = await ruleFilesAt(machine.repo, tip);
      const added = ids.filter((id) => !parsePurged(purged).includes(id));
      if (added.length === 0)
        throw new WikiSkillError(
          "refused",
          `${PATHS.purged} lists that already. \`wikiskill doctor\` says why it is not in force.`,
        );
      return new Map([[PATHS.purged, { file: Buffer.from(`${[purged.trimEnd(), ...added].join("\n")}\n`) }]]);
    },
  });
}

/** Double quotes mean the same to a POSIX shell, PowerShell and cmd. */
function quoted(text: string): string {
  return /^[\w@:/.-]+$/.test(text) ? text : `"${text}"`;
}
