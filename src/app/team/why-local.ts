// Why each local entry is local: as it was noted when it was written, or as far as that can be worked out.

import { join } from "node:path";
import { log } from "../../git/history.ts";
import { readRef, remoteRef } from "../../git/refs.ts";
import { isPersonalName } from "../../importers/notes/places.ts";
import { groupBy } from "../../model/collections.ts";
import type { Kept } from "../../model/kept.ts";
import { PATHS } from "../../model/layout.ts";
import type { Project } from "../../model/project.ts";
import { idsOf, projectId } from "../../model/project.ts";
import type { Lesson } from "../../model/records.ts";
import { teamName } from "../../model/remote.ts";
import type { Candidate, Hold } from "../../rules/sharing/held-back.ts";
import { sharingOf, withSameProjects } from "../../rules/sharing/project-setting.ts";
import { fingerprintOf, isPlainFile } from "../../system/disk.ts";
import { expandPath, homeOf } from "../../system/environment.ts";
import { isPersonalNote } from "../import/note-files.ts";
import type { Needs } from "../machine/machine.ts";

type Parts = Needs<"options" | "settings" | "identity" | "repo" | "state" | "store">;

/** Judges each entry by its own origins alone, as the settings stand today. */
export async function candidatesFrom(
  machine: Parts,
  entries: readonly Candidate["entry"][],
): Promise<Candidate[]> {
  const noted = await machine.store.kept.read();
  const projects = await PrivateProjects.of(machine);
  const past = entries.some(({ id }) => !noted.has(id)) ? await pastOf(machine) : undefined;
  const team = teamName(machine.settings().remote ?? "");
  const holdOf = async (note: Kept): Promise<Hold | undefined> => {
    const isForThisTeam = note.reason === "other-team" && note.team === team;
    if (note.reason !== "no-team" && !isForThisTeam) return note.reason;
    for (const { id, folder } of note.projects) if (await projects.has(id, folder)) return "private";
    return undefined;
  };

  const candidates: Candidate[] = [];
  for (const entry of entries) {
    const notes = noted.get(entry.id) ?? [];
    const holds = await Promise.all(notes.map(holdOf));
    if (past && notes.length === 0)
      candidates.push({
        entry,
        hold: await workOut(machine, entry, projects, past),
        buildsOnLocal: entry.type !== "lesson",
      });
    else
      candidates.push({
        entry,
        hold: holds.find(Boolean),
        buildsOnLocal: notes.some(({ buildsOnLocal }) => buildsOnLocal),
      });
  }
  return candidates;
}

/** What the store shows of the time before reasons were noted. */
interface Past {
  writer: string;
  /** It had not joined this team before then. */
  joinedAt: string;
  mayHaveHadAnotherTeam: boolean;
}

async function pastOf({ repo, state, identity, settings }: Parts): Promise<Past> {
  const { joinedAt, meantFor } = await state.sync.read();
  const { remote = "", skillsBranch } = settings();
  const tip = await readRef(repo, remoteRef(skillsBranch));
  const [founding] = joinedAt === undefined && tip ? await log(repo, [tip], [PATHS.policy]) : [];
  return {
    writer: (await identity.author()).name,
    joinedAt: joinedAt ?? founding?.at ?? "",
    // `leave` has always written the file of purges.
    mayHaveHadAnotherTeam:
      fingerprintOf(state.purges.path) !== "" || meantFor.some((name) => name !== teamName(remote)),
  };
}

async function workOut(
  machine: Parts,
  entry: Candidate["entry"],
  projects: PrivateProjects,
  past: Past,
): Promise<Hold | undefined> {
  if (past.mayHaveHadAnotherTeam && entry.writer !== past.writer) return "other-team";
  const isEarly = entry.at < past.joinedAt && !past.mayHaveHadAnotherTeam;
  if (entry.type === "draft" && entry.copyOf !== undefined) return undefined;
  // A draft names no project, so only one with no words of its own can be judged: by its pattern.
  if (entry.type === "draft") return isEarly && (entry.composed || !projects.areAny) ? undefined : "unknown";

  const ids = [entry.project ?? "", ...(entry.alsoProjects ?? [])];
  for (const id of ids) if (await projects.has(id)) return "private";
  const folder = projects.folderOf(entry.project ?? "");
  if (entry.type === "lesson" && entry.host === "import" && entry.source !== undefined) {
    const hold = await workOutNote(machine, entry, folder);
    // An imported lesson bears its note's date, which says nothing about joining.
    return hold ?? (past.mayHaveHadAnotherTeam ? "unknown" : undefined);
  }
  // A project that this machine cannot place may be a private one under another name.
  const isPlaced = folder !== undefined || !projects.areAny;
  const isHome = entry.project === (await machine.identity.project(homeOf(machine.options.env))).id;
  return isEarly && isPlaced && !isHome ? undefined : "unknown";
}

/** An imported lesson is as private as its file, if that can still be found. */
async function workOutNote(
  { options }: Parts,
  { source = "", note }: Lesson,
  folder: string | undefined,
): Promise<Hold | undefined> {
  if (isPersonalName(source)) return "private";
  // The first release noted a path from whichever folder it was given.
  const path = note && folder !== undefined ? join(folder, source) : undefined;
  if (path === undefined || !isPlainFile(path)) return "unknown";
  return (await isPersonalNote(options.env, path)) ? "private" : undefined;
}

/** Tells from a project's id whether it is set to `local` or `off`, under any name that this machine knows it by. */
class PrivateProjects {
  readonly #machine: Parts;
  readonly #byId: Map<string, { project: Project }[]>;
  readonly #answers = new Map<string, boolean>();

  static async of(machine: Parts): Promise<PrivateProjects> {
    const { checkouts } = await machine.state.projects.read();
    const known: Project[] = [...Object.values(checkouts), ...machine.identity.projectsSeen()];
    for (const [id, { name, folder }] of Object.entries(machine.settings().projects)) {
      if (folder === undefined) continue;
      // Before a repository gained a remote, it was known by its folder.
      known.push({ id, name, folder, also: [projectId(folder)] }, await machine.identity.project(folder));
    }
    return new PrivateProjects(machine, known);
  }

  private constructor(machine: Parts, known: readonly Project[]) {
    this.#machine = machine;
    const names = known.flatMap((project) => idsOf(project).map((id) => ({ id, project })));
    this.#byId = groupBy(names, ({ id }) => id);
  }

  get areAny(): boolean {
    const { sharing, projects } = this.#machine.settings();
    return sharing !== "shared" || Object.values(projects).some((each) => each.sharing !== "shared");
  }

  folderOf(id: string): string | undefined {
    return this.#byId.get(id)?.[0]?.project.folder;
  }

  async has(id: string, folder?: string): Promise<boolean> {
    const key = `${id} ${folder}`;
    const answer = this.#answers.get(key) ?? (await this.#isPrivate(id, folder));
    this.#answers.set(key, answer);
    return answer;
  }

  async #isPrivate(id: string, written: string | undefined): Promise<boolean> {
    const { identity, options, settings } = this.#machine;
    const folder = written ? expandPath(written, options.env) : "";
    const known = this.#byId.get(id)?.map(({ project }) => project) ?? [{ id, name: id, folder, also: [] }];
    const today = folder && fingerprintOf(folder) ? [await identity.project(folder)] : [];
    return [...known, ...today].some(
      (project) => sharingOf(settings(), withSameProjects(project, settings().sameProjects)) !== "shared",
    );
  }
}
