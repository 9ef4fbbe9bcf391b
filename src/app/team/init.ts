import { NO_EMAIL } from "../../git/user.ts";
import { invalidInput, messageOf } from "../../model/errors.ts";
import { absoluteRemote, withoutCredentials } from "../../model/remote.ts";
import { count } from "../../model/text.ts";
import { NO_TOKEN, type Team } from "../approval/connection.ts";
import type { Machine } from "../machine/machine.ts";
import { stepsOnForge } from "./forge-steps.ts";
import type { InitRequest } from "./join.ts";
import { joinTeam } from "./join.ts";
import { type Synced, sync } from "./sync.ts";

export interface Initialised extends Partial<Omit<Synced, "ok" | "warnings">> {
  ok: boolean;
  repo: string;
  remote?: string;
  forge?: string;
  /** It set the repository up, rather than joining one. */
  created: boolean;
  /** What is shared, and under which name. */
  notice: string;
  /** What a person still has to do. */
  steps: string[];
  rulesets?: object[];
  warnings: string[];
}

/** Creates the store and, given a remote, joins it, setting it up first if it is empty. */
export async function init(machine: Machine, request: InitRequest): Promise<Initialised> {
  const { store } = machine;
  await store.create();
  const url = request.remote ? absoluteRemote(request.remote) : machine.settings().remote;
  if (!url) {
    if (request.readOnly) throw invalidInput("--read-only joins a repository, so it needs --remote.");
    if (request.protected) throw invalidInput("--protected sets up a repository, so it needs --remote.");
    const notice = "Nothing leaves this machine. To share with a team, run `wikiskill init --remote URL`.";
    return { ok: true, repo: store.repo.dir, created: false, notice, steps: [], warnings: [] };
  }

  const { team, created, doubts } = await machine.state.withLock("sync", () =>
    joinTeam(machine, url, request),
  );
  const synced = await sync(machine);
  const { policy } = await machine.knowledge.rules();
  const { name, email } = await machine.identity.author();
  const kept = (await machine.knowledge.read()).catalog.statistics.totals.local;
  const { steps, rulesets } = await stepsOnForge(machine, team, request, created);
  return {
    ...synced,
    repo: store.repo.dir,
    remote: withoutCredentials(url),
    created,
    notice: machine.settings().readOnly
      ? "This machine only reads. What is recorded here stays here."
      : `From now on each lesson recorded here is shared with everyone who can read this repository, as ${name} <${email}>, ` +
        "with its time, host, model, session id and a hash of its project; so are drafts and counts of skill use. " +
        "To keep a project's lessons here, run `wikiskill config project local` in it." +
        (kept > 0
          ? ` Until \`wikiskill share\`, this machine keeps ${count(kept, "earlier record")} to itself.`
          : ""),
    forge: team.site?.name,
    steps,
    rulesets,
    warnings: [
      ...doubts,
      ...(request.protected && !policy.knowledgeBranch && !team.site?.protectsByPath
        ? ["It has one branch already. To split it, set knowledgeBranch in its policy."]
        : []),
      ...(email === NO_EMAIL
        ? ["git does not know you. To be credited, set user.name and user.email with `git config --global`."]
        : []),
      ...(await accessWarnings(team)),
      ...synced.warnings,
    ],
  };
}

async function accessWarnings({ site, forge, trustsBranch }: Team): Promise<string[]> {
  if (!site)
    return [
      "Lessons, the wiki and recall all work on this remote. Pull requests need GitHub, or Gitea with a bot, so here each machine approves its own skills with `wikiskill review`.",
    ];
  if (trustsBranch) return [];
  const problem = forge ? await forge.checkProofAccess().catch(messageOf) : `${NO_TOKEN}.`;
  return problem ? [`Lessons will sync, but no skill can be installed: ${problem}`] : [];
}
