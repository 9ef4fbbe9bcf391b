// `setup --cloud` joins a short-lived machine to its team. It is a command of the machine's own set-up, and no hook
// ever does it: a repository's files can set an agent's variables, so a variable alone must not be able to join.

import { takeTokenFromEnvironment } from "../../git/credentials.ts";
import { defaultBranch, peekBranch } from "../../git/transport.ts";
import { invalidInput, WikiSkillError } from "../../model/errors.ts";
import { absoluteRemote, parseRemote, withoutCredentials } from "../../model/remote.ts";
import { writeDurably } from "../../system/disk.ts";
import { shortLivedMark } from "../../system/environment.ts";
import { foundingTrust } from "../approval/trust.ts";
import type { Machine } from "../machine/machine.ts";
import type { Initialised } from "../team/init.ts";
import { init } from "../team/init.ts";

export async function setUpCloud(machine: Machine): Promise<Initialised> {
  const { env, packageDir } = machine.options;
  const named = env.WIKISKILL_REMOTE?.trim();
  if (!named) throw invalidInput("Set WIKISKILL_REMOTE to the URL of your team's experience repository.");
  if (withoutCredentials(named) !== named)
    throw invalidInput(
      "WIKISKILL_REMOTE holds a credential, which would be stored. Put it in WIKISKILL_TOKEN.",
    );
  const url = absoluteRemote(named);

  await machine.store.create();
  const { protocol, origin } = parseRemote(url);
  if (protocol === "http" && env.WIKISKILL_TOKEN) await takeTokenFromEnvironment(machine.repo, origin);
  await requireFounded(machine, url);

  await writeDurably(
    shortLivedMark(env),
    "Sessions on this machine wait for their syncs. Delete this file to end that.\n",
  );
  await machine.state.connections.noteProgram(packageDir);
  return init(machine, { remote: url });
}

/** Whoever sets a repository up becomes its reviewer, which a job's account must not. */
async function requireFounded({ repo, settings }: Machine, url: string): Promise<void> {
  const remote = { url, timeoutSeconds: settings().networkTimeoutSeconds };
  const tip = await peekBranch(repo, remote, await defaultBranch(repo, remote));
  if (tip && (await foundingTrust(repo, tip))) return;
  throw new WikiSkillError(
    "refused",
    `${url} is not set up yet. A person does that, with \`wikiskill init --remote URL\`.`,
  );
}
