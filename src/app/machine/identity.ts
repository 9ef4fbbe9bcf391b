import type { Author } from "../../git/commits.ts";
import { projectAt } from "../../git/projects.ts";
import type { Repo } from "../../git/run.ts";
import { identify } from "../../git/user.ts";
import type { Stamp } from "../../model/ids.ts";
import { createStamper } from "../../model/ids.ts";
import type { Project } from "../../model/project.ts";
import { FORMAT } from "../../model/version.ts";
import { Redactor } from "../../rules/sharing/redact.ts";
import { homeOf } from "../../system/environment.ts";

/** What every new entry starts with. */
export type Envelope = Stamp & { format: typeof FORMAT; writer: string };

/** Who is writing, and in which project. */
export class Identity {
  readonly #env: NodeJS.ProcessEnv;
  readonly #repo: Repo;
  readonly #stamp = createStamper(Date.now);
  readonly #projects = new Map<string, Promise<Project>>();
  #author: Author | undefined;

  constructor(env: NodeJS.ProcessEnv, repo: Repo) {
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

  project(folder: string): Promise<Project> {
    const project = this.#projects.get(folder) ?? projectAt(folder, this.#env);
    this.#projects.set(folder, project);
    project.catch(() => this.#projects.delete(folder));
    return project;
  }

  /** For work that was put off: its folder may have gone since, and with it the way to tell its project. */
  assumeProject(folder: string, project: Project): void {
    this.#projects.set(folder, Promise.resolve(project));
  }

  /** The projects that this process has met. */
  projectsSeen(): Promise<Project[]> {
    return Promise.all(this.#projects.values());
  }
}
