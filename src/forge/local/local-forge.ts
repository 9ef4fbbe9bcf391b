import type { Author } from "../../git/commits.ts";
import { differences } from "../../git/objects.ts";
import { advanceRef, readRef, readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/run.ts";
import { writeProposalCommit } from "../../git/tree-commits.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { LOCAL_BOT } from "../../model/policy.ts";
import type { localPulls, Merge, Pull, PullText } from "../../model/pulls.ts";
import type { StateFile } from "../../system/state-file.ts";
import type { Forge } from "../forge.ts";

/** Pull requests without GitHub: branches of the store, merged into its local branch by `wikiskill review`. */
export class LocalForge implements Forge {
  readonly #repo: Repo;
  readonly #base: string;
  readonly #file: StateFile<typeof localPulls>;
  readonly #person: Author;

  /** `base` is the ref that pull requests merge into, and `file` keeps them. */
  constructor(repo: Repo, base: string, file: StateFile<typeof localPulls>, person: Author) {
    this.#repo = repo;
    this.#base = base;
    this.#file = file;
    this.#person = person;
  }

  async list(): Promise<Pull[]> {
    const { pulls } = await this.#file.read();
    const listed: Pull[] = [];
    for (const pull of pulls.toReversed())
      listed.push(pull.state === "open" ? { ...pull, ...(await this.#ends(pull.branch)) } : pull);
    return listed;
  }

  async mergeOf({ number }: Pull): Promise<Merge> {
    const login = (await this.#file.read()).pulls.find((pull) => pull.number === number)?.mergedBy;
    return { by: login === undefined ? undefined : { login, isPerson: true }, pushed: false };
  }

  async open(branch: string, text: PullText): Promise<Pull> {
    const existing = (await this.list()).find((pull) => pull.state === "open" && pull.branch === branch);
    if (existing) return existing;
    const createdAt = new Date().toISOString();
    const opened = {
      ...text,
      ...(await this.#ends(branch)),
      number: 0,
      state: "open" as const,
      author: LOCAL_BOT,
      branch,
      createdAt,
    };
    await this.#file.update(({ pulls = [] }) => {
      opened.number = pulls.length + 1;
      return { pulls: [...pulls, opened] };
    });
    return opened;
  }

  edit(pull: Pull, text: PullText): Promise<void> {
    return this.#save({ ...pull, ...text });
  }

  close(pull: Pull, body = pull.body): Promise<void> {
    return this.#save({ ...pull, body, state: "closed", closedAt: new Date().toISOString() });
  }

  async merge(pull: Pull): Promise<void> {
    const repo = this.#repo;
    if ((await readRef(repo, `refs/heads/${pull.branch}`)) !== pull.head) {
      throw new WikiSkillError(
        "refused",
        `Proposal ${pull.number} changed after you saw it. Review it again.`,
      );
    }
    const changed = await differences(repo, `${pull.head}^`, pull.head, []);
    const replace = new Map(changed.map(({ path, after }) => [path, after && { blob: after }]));
    const mergeCommit = await advanceRef(repo, this.#base, (tip = pull.base) =>
      writeProposalCommit(repo, {
        parents: [tip, pull.head],
        replace,
        message: `Merge local proposal ${pull.number}: ${pull.title}\n\nThis approval counts on this machine alone.\n`,
        author: this.#person,
      }),
    );
    await this.#save({
      ...pull,
      state: "merged",
      closedAt: new Date().toISOString(),
      mergeCommit,
      mergedBy: this.#person.name,
    });
  }

  async #ends(branch: string): Promise<Pick<Pull, "head" | "base">> {
    const [head = "", base = ""] = await readRefs(this.#repo, `refs/heads/${branch}`, this.#base);
    return { head, base };
  }

  #save(changed: Pull & { mergedBy?: string }): Promise<void> {
    return this.#file.update(({ pulls = [] }) => ({
      pulls: pulls.map((pull) => (pull.number === changed.number ? changed : pull)),
    }));
  }
}
