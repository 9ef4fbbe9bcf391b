import type { Author } from "../../git/commits.ts";
import type { Repo } from "../../git/run.ts";
import { identify } from "../../git/user.ts";
import type { Stamp } from "../../model/ids.ts";
import { createStamper } from "../../model/ids.ts";
import type { Project } from "../../model/project.ts";
import type { Settings } from "../../model/settings.ts";
import { FORMAT } from "../../model/version.ts";
import { withSameProjects } from "../../rules/sharing/project-setting.ts";
import { Redactor } from "../../rules/sharing/redact.ts";
import type { Projects } from "../../store/projects.ts";
import { fingerprintOf } from "../../system/disk.ts";
import { homeOf } from "../../system/environment.ts";

/** What every new entry starts with. */
export type Envelope = Stamp & { format: typeof FORMAT; writer: string };

/** Who is writing, and in which project. */
export class Identity {
  readonly #env: NodeJS.ProcessEnv;
  readonly #repo: Repo;
  readonly #stamp = createStamper(Date.now);
  readonly #projects: Projects;
  readonly #settings: () => Settings;
  readonly #assumed = new Map<string, Project>();
  readonly #seen = new Map<string, Project>();
  #author: Author | undefined;

  constructor(env: NodeJS.ProcessEnv, repo: Repo, projects: Projects, settings: () => Settings) {
    this.#projects = projects;
    this.#settings = settings;
    this.#env = env;
    this.#repo = repo;
  }

  async author(): Promise<Author> {
    this.#author ??= await identify(this.#env, this.#repo.dir);
    return this.#author;
  }

  async envelope(): Promise<Envelope> {
    return { format: FORMAT, writer: (await this.author()).name, ...this.#stamp() };
  }

  /** It knows this user's home folder. */
  redactor(): Redactor {
    return new Redactor(homeOf(this.#env));
  }

  async project(folder: string): Promise<Project> {
    const project = this.#assumed.get(folder) ?? (await this.#projects.at(folder));
    this.#seen.set(project.id, project);
    return withSameProjects(project, this.#settings().sameProjects);
  }

  /** The projects whose privacy a folder has: its own, or if it has been deleted, those that it lay in. */
  async projectsAt(folder: string): Promise<Project[]> {
    const isGone = !fingerprintOf(folder) && !this.#assumed.has(folder);
    const former = isGone ? await this.#projects.formerlyAround(folder) : [];
    if (former.length === 0) return [await this.project(folder)];
    return former.map((project) => withSameProjects(project, this.#settings().sameProjects));
  }

  /** For work that was put off: its folder may have gone since, and with it the way to tell its project. */
  assumeProject(folder: string, project: Project): void {
    if (fingerprintOf(folder)) this.#assumed.delete(folder);
    else this.#assumed.set(folder, project);
  }

  /** The projects that this process has met. */
  projectsSeen(): Project[] {
    return [...this.#seen.values()];
  }
}
