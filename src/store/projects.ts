import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type * as z from "zod";
import { withoutAliases } from "../git/aliases.ts";
import type { WorkTree } from "../git/work-trees.ts";
import { identityOf, remotesOf, workTreeAround } from "../git/work-trees.ts";
import { distinct } from "../model/collections.ts";
import type { Project } from "../model/project.ts";
import { idsOf, knownProjects, projectId } from "../model/project.ts";
import { parseRemote, repositoryName } from "../model/remote.ts";
import { fingerprintOf } from "../system/disk.ts";
import { homeOf } from "../system/environment.ts";
import { isWithin, whereItLeads } from "../system/links.ts";
import type { StateFile } from "../system/state-file.ts";

type Known = z.output<typeof knownProjects>;

const CHECKOUTS_KEPT = 2000;
const CLONES_FOLLOWED = 5;

/** Tells which project a folder belongs to. A project is its git remote, so that two clones are one; failing that, its folder. */
export class Projects {
  readonly #file: StateFile<typeof knownProjects>;
  readonly #env: NodeJS.ProcessEnv;

  constructor(file: StateFile<typeof knownProjects>, env: NodeJS.ProcessEnv) {
    this.#file = file;
    this.#env = env;
  }

  async at(folder: string, clonesLeft = CLONES_FOLLOWED): Promise<Project> {
    const exists = existsSync(folder);
    const place = whereItLeads(resolve(folder));
    const tree = exists ? workTreeAround(place) : undefined;
    const isUnknown = !exists || this.#isHome(place) || dirname(place) === place;
    if (!tree) return { id: projectId(place), name: basename(place), folder: place, also: [], isUnknown };
    const project = await this.#ofCheckout(tree, clonesLeft);
    if (!this.#isHome(tree.top) || place === tree.top) return { ...project, isUnknown };
    // A repository of dotfiles does not make one project of everything in the home folder.
    return { id: projectId(place), name: basename(place), folder: place, also: idsOf(project) };
  }

  /** The repositories that a deleted folder lay in: those that were met there, and the one around what is left of its path. */
  async formerlyAround(folder: string): Promise<Project[]> {
    const place = whereItLeads(resolve(folder));
    const { tops, checkouts } = this.#known();
    const met = Object.entries(tops)
      .filter(([top]) => isWithin(place, top) && !existsSync(top))
      .flatMap(([, key]) => checkouts[key] ?? []);
    const top = workTreeAround(place)?.top;
    const projects = met.length === 0 && top !== undefined ? [await this.at(top)] : met;
    // A setting may have been made for a folder around the one that has gone.
    return projects.map((project) => ({ ...project, folder: place }));
  }

  #isHome(place: string): boolean {
    const home = homeOf(this.#env);
    return existsSync(home) && place === realpathSync.native(home);
  }

  async #ofCheckout(tree: WorkTree, clonesLeft: number): Promise<Project> {
    const key = identityOf(tree);
    const config = `${tree.mainTop} ${fingerprintOf(join(tree.gitDir, "config"))}`;
    let checkout = this.#known().checkouts[key];
    if (checkout?.config !== config) {
      const named = await this.#name(tree, clonesLeft);
      // A checkout keeps what it had under its earlier names, and so does any new clone of it.
      const clones = Object.values(this.#known().checkouts).filter(({ id }) => id === named.id);
      const also = distinct([named, ...clones, ...(checkout ? [checkout] : [])].flatMap(idsOf));
      checkout = { ...named, also, config };
      const others = Object.entries(this.#known().checkouts).slice(-CHECKOUTS_KEPT);
      await this.#remember({ checkouts: Object.fromEntries([...others, [key, checkout]]) });
    }
    if (this.#known().tops[tree.top] !== key) {
      const others = Object.entries(this.#known().tops).slice(-CHECKOUTS_KEPT);
      await this.#remember({ tops: Object.fromEntries([...others, [tree.top, key]]) });
    }
    const { id, name } = checkout;
    // Version 0.1.0 took a linked work tree with no remote for a project of its own.
    const ownTree = tree.top === tree.mainTop ? [] : [projectId(tree.top)];
    return {
      id,
      name,
      folder: tree.top,
      also: [...checkout.also, ...ownTree].filter((other) => other !== id),
    };
  }

  async #name({ gitDir, mainTop: folder }: WorkTree, clonesLeft: number): Promise<Project> {
    const remotes = await remotesOf(gitDir, this.#env);
    const [url] = remotes.values();
    if (url === undefined) return { id: projectId(folder), name: basename(folder), folder, also: [] };
    const own = await this.#ofRemote(url, folder, clonesLeft);
    const upstream = remotes.get("upstream");
    const forked = upstream === undefined ? [] : idsOf(await this.#ofRemote(upstream, folder, clonesLeft));
    return { ...own, also: [...own.also, ...forked] };
  }

  async #ofRemote(written: string, folder: string, clonesLeft: number): Promise<Project> {
    const url = await withoutAliases(written, this.#env);
    const { host, protocol, port, path } = parseRemote(url);
    const asWritten = projectId(repositoryName(written));
    if (!host) {
      const source = resolve(folder, url.startsWith("file:") ? fileURLToPath(url) : url).replace(
        /[\\/]\.git$/,
        "",
      );
      const isCheckout = clonesLeft > 0 && existsSync(join(source, ".git"));
      const name = repositoryName(source);
      const cloned = isCheckout
        ? await this.at(source, clonesLeft - 1)
        : { id: projectId(name), name, also: [] };
      return { id: cloned.id, name: cloned.name, folder, also: [...cloned.also, asWritten] };
    }
    // One server has a port for each protocol, so a name holds none. A second port for one protocol is a second server.
    const name = repositoryName(url);
    const { ports } = this.#known();
    const firstPort = ports[`${protocol} ${name}`];
    if (firstPort === undefined) await this.#remember({ ports: { ...ports, [`${protocol} ${name}`]: port } });
    if ((firstPort ?? port) === port) return { id: projectId(name), name, folder, also: [asWritten] };
    const withPort = `${host}:${port}/${path}`;
    return { id: projectId(withPort), name: withPort, folder, also: [] };
  }

  // This memory must never fail a read or a write. `doctor` reports a damaged file.
  #known(): Known {
    try {
      return this.#file.readNow();
    } catch {
      return knownProjects.parse({});
    }
  }

  #remember(change: Partial<Known>): Promise<void> {
    return this.#file.overwrite({ ...this.#known(), ...change }).catch(() => {});
  }
}
