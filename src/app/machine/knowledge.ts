import { readTexts } from "../../git/objects.ts";
import { readRef } from "../../git/refs.ts";
import type { AgentName } from "../../model/agents.ts";
import { byTime } from "../../model/ids.ts";
import type { Branch } from "../../model/layout.ts";
import { PATHS } from "../../model/layout.ts";
import type { LedgerEntry } from "../../model/ledger.ts";
import type { Rules, Trust } from "../../model/policy.ts";
import { policy } from "../../model/policy.ts";
import type { KnowledgeRecord } from "../../model/records.ts";
import type { Settings } from "../../model/settings.ts";
import type { Tallies, Usage } from "../../model/usage.ts";
import { addVotes, joinUsage } from "../../model/usage.ts";
import { rulesAt } from "../../rules/approval/rules-in-force.ts";
import { hasExpired } from "../../rules/learn/freshness.ts";
import { SkillLedger } from "../../rules/skills/skill-ledger.ts";
import type { Lookups } from "../../rules/wiki/fold.ts";
import { lookupsIn } from "../../rules/wiki/fold.ts";
import type { Scope } from "../../rules/wiki/visibility.ts";
import { scopeFor } from "../../rules/wiki/visibility.ts";
import { flaggedIn } from "../../rules/wiki/votes.ts";
import type { Card } from "../../store/catalog/catalog.ts";
import { Library } from "../../store/catalog/library.ts";
import type { Reading } from "../../store/catalog/reader.ts";
import { REFS } from "../../store/records/branches.ts";
import type { State } from "../../store/state.ts";
import type { Store } from "../../store/store.ts";
import { today } from "../../system/clock.ts";
import type { Caller } from "./caller.ts";
import type { Identity } from "./identity.ts";

interface Parts {
  settings(): Settings;
  identity: Identity;
  state: State;
  store: Store;
}

/** What this machine knows: lessons, the ledger of skills, usage, and the rules in force. It writes none of them. */
export class Knowledge {
  readonly #parts: Parts;
  readonly #rulesOf = new WeakMap<Trust, Rules>();
  #rubric: { tip: string | undefined; text: string } | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async read(): Promise<Reading> {
    const { store } = this.#parts;
    await store.create();
    return store.reader.read(await this.purged());
  }

  async library(scope: Scope): Promise<Library> {
    return new Library((await this.read()).catalog, scope);
  }

  async libraryFor(caller: Caller): Promise<Library> {
    const { catalog } = await this.read();
    return new Library(catalog, scopeFor(await this.#parts.identity.project(caller.cwd)));
  }

  /** What may be told to this caller unasked: nothing that is empty, expired, flagged harmful, or loaded by its own host. */
  async tellableTo(caller: Caller): Promise<Library> {
    return this.tellableIn(await this.libraryFor(caller), caller.program);
  }

  async tellableIn(library: Library, program?: AgentName): Promise<Library> {
    const flagged = flaggedIn(library, await this.votes());
    const isLoaded = ({ loadedBy }: Card): boolean =>
      program !== undefined && loadedBy?.includes(program) === true;
    const day = today();
    return library.narrowedTo(
      (card) => card.advises && !flagged.has(card.id) && !isLoaded(card) && !hasExpired(card, day),
    );
  }

  /** The wiki that a draft on this branch may draw on: for the team's, nothing that stays on this machine. */
  async wikiFor(branch: Branch): Promise<Lookups> {
    const { catalog } = await this.read();
    if (branch === "shared" && catalog.statistics.totals.local > 0)
      return lookupsIn(await this.records("shared"));
    const all = new Library(catalog, "all");
    return {
      portable: new Library(catalog, "portable"),
      all,
      findFor: (id, [project, ...also]) =>
        catalog.find(id, project === undefined ? "portable" : { project, also }),
      isRetracted: (id) => all.isRetracted(id),
    };
  }

  /** Every record, in time order. It reads the whole store, so it is for rare operations. */
  async records(from: "all" | Branch = "all"): Promise<KnowledgeRecord[]> {
    const { catalog } = await this.read();
    return [...catalog.allRecords()]
      .flatMap(({ entries, localIds }) => {
        const local = new Set(localIds);
        return entries.filter(({ id }) => from === "all" || local.has(id) === (from === "local"));
      })
      .sort(byTime);
  }

  async ledger(): Promise<{ ledger: LedgerEntry[]; localIds: ReadonlySet<string> }> {
    const { entries, localIds } = (await this.read()).catalog.ledger;
    return { ledger: entries, localIds: new Set(localIds) };
  }

  async skillLedger(): Promise<SkillLedger> {
    return new SkillLedger((await this.ledger()).ledger);
  }

  /** The whole team's usage from the day of `since` on, with what still waits for its daily file. */
  async usageSince(since?: string): Promise<Usage> {
    const { catalog } = await this.read();
    const filed = [...catalog.usage(since)].flatMap(({ entries }) => entries);
    return joinUsage([...filed, await this.#parts.store.usage.waiting()]);
  }

  /** The team's votes by pattern id, with this machine's of today. */
  async votes(): Promise<Tallies[]> {
    const { catalog } = await this.read();
    return [catalog.statistics.votes, addVotes(new Map(), this.#parts.store.usage.waitingVotes())];
  }

  /** The repository's rules once joined; until then, the settings and the store's own rubric. */
  async rules(): Promise<Rules> {
    const teams = await this.#teamRules();
    if (teams) return teams;
    return {
      policy: await this.policy(),
      rubric: await this.#ownRubric(),
      purged: new Set(),
      cases: (await this.#parts.state.installs.read()).cases,
    };
  }

  /** That part of the rules alone, which never needs git. */
  async policy(): Promise<Rules["policy"]> {
    const teams = await this.#teamRules();
    if (teams) return teams.policy;
    const { p2MinCases: lessons, p2MinScenes: patterns, p2MinRepeat: evidence } = this.#parts.settings();
    return policy.parse({ compiler: "machines", gate: { lessons, patterns, evidence } });
  }

  /** The ids whose purge a person has approved, for the team or for this machine. */
  async purged(): Promise<ReadonlySet<string>> {
    const forTeam = (await this.#teamRules())?.purged ?? [];
    const { approved } = await this.#parts.state.purges.read();
    return new Set([...forTeam, ...approved]);
  }

  async #ownRubric(): Promise<string> {
    const { store } = this.#parts;
    await store.create();
    const tip = await readRef(store.repo, REFS.local);
    if (this.#rubric === undefined || this.#rubric.tip !== tip) {
      const texts = await readTexts(store.repo, tip, [PATHS.rubric]);
      this.#rubric = { tip, text: texts.get(PATHS.rubric) ?? "" };
    }
    return this.#rubric.text;
  }

  async #teamRules(): Promise<Rules | undefined> {
    const { trust } = await this.#parts.state.trust.read();
    if (trust && !this.#rulesOf.has(trust)) this.#rulesOf.set(trust, rulesAt(trust));
    return trust && this.#rulesOf.get(trust);
  }
}
