// A run starts with nothing, so without this it would ask the forge about every past rule change again.
// Anyone who can push can alter the file. It steers only the bot, and each machine asks the forge for itself.

import * as z from "zod";
import type { Change } from "../../git/commits.ts";
import { readTexts } from "../../git/objects.ts";
import { readRef, remoteRef } from "../../git/refs.ts";
import type { Repo } from "../../git/run.ts";
import { PATHS } from "../../model/layout.ts";
import type { Trust } from "../../model/policy.ts";
import type { Pull, RuleMerge } from "../../model/pulls.ts";
import { ruleMerge } from "../../model/pulls.ts";
import { formatJson } from "../../model/text.ts";
import { policyProblem, rulesAt } from "../../rules/approval/rules-in-force.ts";
import { ruleFilesAt } from "../approval/trust.ts";

const memory = z.object({ ruleMerges: z.array(ruleMerge) });

/** The founding rules, with what earlier runs learned. The file lies with the records, on whichever branch has them. */
export async function withMemory(repo: Repo, tip: string, founding: Trust): Promise<Trust> {
  const stated = await ruleFilesAt(repo, tip);
  const { knowledgeBranch } = rulesAt(
    policyProblem(stated.policy) ? founding : { ...founding, founding: stated },
  ).policy;
  const commit = knowledgeBranch ? await readRef(repo, remoteRef(knowledgeBranch)) : tip;
  const text = (await readTexts(repo, commit, [PATHS.botMemory])).get(PATHS.botMemory);
  try {
    return text ? { ...founding, ...memory.parse(JSON.parse(text)) } : founding;
  } catch {
    return founding;
  }
}

/** Drops whatever the forge's own list does not bear out. */
export function forgetUnlisted(trust: Trust, pulls: readonly Pull[]): Trust {
  const isListed = ({ pull }: RuleMerge): boolean =>
    pulls.some(
      ({ state, number, head, closedAt }) =>
        state === "merged" && number === pull.number && head === pull.head && closedAt === pull.closedAt,
    );
  return { ...trust, ruleMerges: trust.ruleMerges.filter(isListed) };
}

/** What it takes for a commit to hold what this run knows. */
export async function memoryChanges(
  repo: Repo,
  commit: string | undefined,
  { ruleMerges }: Trust,
): Promise<Change[]> {
  const content = formatJson(memory.parse({ ruleMerges }));
  const stored = (await readTexts(repo, commit, [PATHS.botMemory])).get(PATHS.botMemory);
  return ruleMerges.length === 0 || stored === content ? [] : [{ path: PATHS.botMemory, content }];
}
