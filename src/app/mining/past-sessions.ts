// Reads transcripts into sessions: what failed in each, and whose privacy its text has.

import { relative, resolve } from "node:path";
import type { PastStep } from "../../importers/transcripts/steps.ts";
import type { HookedAgent } from "../../model/agents.ts";
import { distinct } from "../../model/collections.ts";
import { invalidInput } from "../../model/errors.ts";
import { hashOf } from "../../model/hash.ts";
import type { Sharing } from "../../model/settings.ts";
import { compareText } from "../../model/text.ts";
import { isWithin } from "../../rules/guard/paths.ts";
import type { Episode } from "../../rules/mining/episodes.ts";
import { EpisodeLog } from "../../rules/mining/episodes.ts";
import { pathsNamedBy } from "../../rules/session/named-paths.ts";
import { sharingOf } from "../../rules/sharing/project-setting.ts";
import { fingerprintOf, realPath } from "../../system/disk.ts";
import { expandPath } from "../../system/environment.ts";
import type { Needs } from "../machine/machine.ts";
import { whereaboutsAt } from "../sessions/whereabouts.ts";
import type { Transcript } from "./transcripts.ts";
import { stepsIn } from "./transcripts.ts";

type Parts = Needs<"options" | "settings" | "identity" | "state">;

export interface PastSession {
  agent: HookedAgent;
  id: string;
  cwd: string;
  provider?: string;
  model?: string;
  /** Empty if its transcripts give no time. */
  startedAt: string;
  /** The folders of every project that it worked in. */
  origins: string[];
  episodes: { episode: Episode; transcript: Transcript }[];
}

export interface PlacedSession extends PastSession {
  project: string;
  isPrivate: boolean;
}

export class PastSessions {
  readonly #machine: Parts;
  readonly #byName = new Map<string, PastSession>();
  /** By a hash of each call. A resumed or forked conversation repeats calls under a new name, and is the same session. */
  readonly #byCall = new Map<number, PastSession>();

  constructor(machine: Parts) {
    this.#machine = machine;
  }

  async read(transcript: Transcript, onBytes: (bytes: number) => void): Promise<void> {
    const log = new EpisodeLog();
    const steps: Omit<PastStep, "call">[] = [];
    const calls: number[] = [];
    /** For each working folder, the paths that were named from it. */
    const touched = new Map<string, Set<string>>();
    for await (const { call, ...step } of stepsIn(transcript, onBytes)) {
      // With no folder, nothing shows whether its project is off.
      const { cwd } = step;
      if (cwd === undefined) throw invalidInput("it does not say in which folder it ran");
      const changed = (call.files ?? []).map((file) => relative(cwd, resolve(cwd, file)));
      const { commands } = log.add(call, changed);
      const paths = touched.get(cwd) ?? new Set();
      for (const path of pathsNamedBy(call, commands)) paths.add(path);
      touched.set(cwd, paths);
      steps.push(step);
      if (step.id) calls.push(hashOf([step.id, call.command, call.output.slice(0, 200)].join("\n")));
    }

    const [first] = steps;
    if (!first?.cwd) return;
    const names = distinct(steps.map(({ session }) => `${transcript.agent} ${session ?? transcript.path}`));
    const session = this.#join(names, calls, {
      agent: transcript.agent,
      id: steps.at(-1)?.session ?? transcript.path,
      cwd: first.cwd,
      provider: first.provider,
      model: first.model,
      startedAt: first.at ?? "",
      origins: [],
      episodes: [],
    });
    session.episodes.push(...log.episodes.map((episode) => ({ episode, transcript })));
    session.origins = distinct([...session.origins, ...(await this.#originsOf(touched, first.cwd))]);
  }

  /** Oldest first. Those that worked in a project which is off are left out, and so are WikiSkill's own. */
  async placed(): Promise<PlacedSession[]> {
    const { identity, state } = this.#machine;
    const placed: PlacedSession[] = [];
    for (const session of new Set(this.#byName.values())) {
      if ([state.root, realPath(state.root)].some((root) => isWithin(session.cwd, root))) continue;
      const sharings = await this.#sharingsOf(session.origins);
      if (sharings.includes("off")) continue;
      const { id: project } = await identity.project(session.cwd);
      placed.push({ ...session, project, isPrivate: sharings.includes("local") });
    }
    return placed.sort((a, b) => compareText(a.startedAt, b.startedAt));
  }

  /** The session that has one of these names or calls already, or else the new one. */
  #join(names: readonly string[], calls: readonly number[], fresh: PastSession): PastSession {
    const [session = fresh] = distinct([
      ...names.map((name) => this.#byName.get(name)),
      ...calls.map((call) => this.#byCall.get(call)),
    ]);
    if (fresh.startedAt !== "" && fresh.startedAt < session.startedAt) session.startedAt = fresh.startedAt;
    for (const name of names) if (!this.#byName.has(name)) this.#byName.set(name, session);
    for (const call of calls) this.#byCall.set(call, session);
    return session;
  }

  async #originsOf(touched: ReadonlyMap<string, Set<string>>, firstFolder: string): Promise<string[]> {
    const origins: string[] = [];
    for (const [cwd, paths] of touched) {
      // A folder that has gone is judged by its own name, and not by whatever lies around it now.
      if (!fingerprintOf(cwd)) origins.push(cwd);
      origins.push(...(await whereaboutsAt(this.#machine, cwd, [...paths], cwd === firstFolder)).origins);
    }
    return origins.map((folder) => expandPath(folder, this.#machine.options.env));
  }

  async #sharingsOf(folders: readonly string[]): Promise<Sharing[]> {
    const projects = await Promise.all(folders.map((folder) => this.#machine.identity.projectsAt(folder)));
    return projects.flat().map((project) => {
      const sharing = sharingOf(this.#machine.settings(), project);
      // A folder that has gone may have been a private project's.
      return project.isUnknown && sharing === "shared" ? "local" : sharing;
    });
  }
}
