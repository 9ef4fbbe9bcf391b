export const USERS = {
  bot: { login: "bot", id: 90, type: "User" },
  alice: { login: "alice", id: 1, type: "User", isAdmin: true },
  bob: { login: "bob", id: 2, type: "User" },
  reader: { login: "reader", id: 3, type: "User", isReadOnly: true },
  actions: { login: "github-actions[bot]", id: 41898282, type: "Bot" },
  mergebot: { login: "mergebot[bot]", id: 5, type: "Bot" },
};
