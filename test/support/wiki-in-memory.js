// The real operations over a catalog that is never written down, so that a test can make thousands of corrections.
import { curate } from "../../src/app/lessons/curate.ts";
import { toEntry } from "../../src/model/entries.ts";
import { createStamper } from "../../src/model/ids.ts";
import { Catalog } from "../../src/store/catalog/catalog.ts";
import { Library } from "../../src/store/catalog/library.ts";

const PROJECT = { id: "0123456789ab", name: "project", folder: "", also: [] };
const CALLER = { host: "cli", cwd: "" };

export class WikiInMemory {
  constructor(records = [], stamp = createStamper(Date.now)) {
    this.records = [];
    this.stamp = stamp;
    this.catalog = new Catalog();
    this.library = new Library(this.catalog, { project: PROJECT.id });
    this.add(...records);
    const placement = async () => ({ branch: "shared" });
    this.machine = {
      options: {},
      state: {},
      identity: {
        project: async () => PROJECT,
        envelope: async () => ({ format: 1, writer: "alice", ...stamp() }),
        redactor: () => ({ kinds: [], fields: async (fields) => fields }),
      },
      knowledge: { libraryFor: async () => this.library, votes: async () => [] },
      sharing: {
        requirePlacement: placement,
        writeAll: async (writes) => this.add(...writes.map(({ entry }) => entry)),
      },
    };
  }

  add(...records) {
    for (const record of records) {
      // As it comes back from the disk.
      const stored = toEntry(JSON.parse(JSON.stringify(record)));
      this.records.push(stored);
      this.catalog.add(stored, false);
    }
  }

  record(fields) {
    const record = {
      format: 1,
      writer: "bob",
      host: "cli",
      type: "lesson",
      kind: "failure",
      ...this.stamp(),
      ...fields,
    };
    // After every correction, whose time may have been moved on.
    const latest = Math.max(Date.parse(record.at), ...this.records.map(({ at }) => Date.parse(at) + 1));
    this.add({ project: PROJECT.id, ...record, at: new Date(latest).toISOString() });
    return record.id;
  }

  curate(request) {
    return curate(this.machine, CALLER, { reason: "checked", ...request });
  }

  /** Makes corrections that none of the others has seen, as teammates do between two syncs. */
  async atOnce(...requests) {
    const known = [...this.records];
    for (const request of requests) {
      const teammate = new WikiInMemory(known, this.stamp);
      await teammate.curate(request);
      this.add(...teammate.records.slice(known.length));
    }
  }

  find(id) {
    return this.library.find(id);
  }
}
