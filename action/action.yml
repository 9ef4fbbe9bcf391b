name: WikiSkill
description: Compiles agents' lessons into a wiki, and proposes well-evidenced patterns as skills.
branding:
  icon: book-open
  color: green
inputs:
  token:
    description: Needs write access to contents and pull requests. Its account must be the policy's bot.
    default: ${{ github.token }}
  cache:
    description: A folder that keeps the fetched history between runs.
  evaluate:
    description: Only evaluate the waiting drafts, and write nothing. The token then needs read access alone.
    default: "false"
  agent-command:
    description: The shell command of the agent that evaluates, if not DSH.
  verdicts:
    description: The `verdicts` output of an evaluating job, to be written into the ledger.
outputs:
  verdicts:
    description: The verdicts of an evaluating run, as a JSON array. Empty if there are none.
  changed:
    description: How many derived files this run changed.
  pull-requests:
    description: The numbers of the open proposals, as a JSON array.
runs:
  using: node24
  main: dist/index.mjs
