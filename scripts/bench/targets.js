const OTHER_HOOKS = ["Before", "Guard", "After", "Read", "Brief", "Recall", "Piped", "Stop"];
/** Two medians of the same work differ by up to this much. */
const UNCHANGED = 1.1;

/** The slowest of the figures whose names start so. */
const slowest = (figures, prefix) =>
  Math.max(...Object.entries(figures).flatMap(([name, value]) => (name.startsWith(prefix) ? [value] : [])));

/** Each is [what, measured, relation, target]. `at(size, store)` gives the figures of one run. */
export function targetsFor(at) {
  const [mid, big] = [at(10_000, "team"), at(100_000, "team")];
  const onEveryStore = [10_000, 100_000].flatMap((size) =>
    ["team", "alone", "batch"].flatMap((store) => {
      const run = at(size, store);
      return [
        ["A hook with a server over node -e 0", slowest(run, "warm") / run.warmNode, "<=", 2],
        ["The same through dist/cli.js", slowest(run, "earlier") / run.warmNode, "<=", 2],
        ["An event with no process over node -e 0", slowest(run, "direct") / run.warmNode, "<=", 1 / 3],
        [
          "A hook with no server over node -e 0",
          slowest(run, "cold") / run.coldNode,
          "<=",
          size > 10_000 ? 11 : 8,
        ],
        ["Record over MCP, over the first release", run.ownRecord / run.releasedRecord, "<=", 1],
        ["Search over MCP, over the first release", run.ownSearch / run.releasedSearch, "<=", 1],
      ].map(([what, ...rest]) => [`${what} (${size} ${store})`, ...rest]);
    }),
  );
  const withMeaning = [10_000, 100_000].flatMap((size) => {
    const run = at(size, "team");
    const request = Math.max(run.meaningPoint, run.meaningPlan);
    const others = OTHER_HOOKS.map((name) => run[`meaning${name}`] / run[`words${name}`]);
    return [
      ["A request's hook with meaning over node -e 0", request / run.meaningNode, "<=", 3.5],
      ["Another hook with meaning over the same without", Math.max(...others), "<=", UNCHANGED],
      ["Peak memory for meaning, MB", run.meaningMb, "<=", 400],
    ].map(([what, ...rest]) => [`${what} (${size})`, ...rest]);
  });
  return [
    ...onEveryStore,
    ...withMeaning,
    [
      "Notes on a busy machine, with a server",
      Math.min(mid.busyWarmInAll, big.busyWarmInAll ?? 12),
      ">=",
      12,
    ],
    ["Notes on a busy machine, with none", Math.min(mid.busyColdInAll, big.busyColdInAll ?? 12), ">=", 12],
    ["A record's 95th percentile over the peer's median", mid.recordP95 / mid.peerRecord, "<=", 1],
    ["A 2 MB log over a short error", mid.longLog / mid.recall, "<=", 100],
    ["Search at 100,000 over 10,000", big.search / mid.search, "<=", 2],
    ["A 2 MB log at 100,000 over 10,000", big.longLog / mid.longLog, "<=", 2],
    ["Record at 100,000 over 10,000", big.record / mid.record, "<=", 2],
    ["Recall at 100,000 over 10,000", big.recall / mid.recall, "<=", 2],
    ["Full compile over git cat-file", big.compile / big.catFile, "<=", 6],
    ["One-shot search over node -e 0", mid.cliSearch / mid.node, "<=", 6],
    ["One-shot record over node -e 0", mid.cliRecord / mid.node, "<=", 10],
    ["DSH with the plugin over DSH without", mid.dsh / mid.plainDsh, "<=", 1.15],
    ["Longest pause of the host, ms", mid.pause, "<=", 50],
    ["Peak memory to compile, MB", big.compileMb, "<=", 600],
    ["Peak memory to serve, MB", big.serveMb, "<=", 300],
  ];
}
