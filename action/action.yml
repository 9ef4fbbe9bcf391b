name: WikiSkill
description: Compiles agents' lessons into a wiki, and proposes well-evidenced patterns as skills.
branding:
  icon: book-open
  color: green
inputs:
  token:
    description: Needs write access to contents and pull requests. Its account must be the policy's bot.
    default: ${{ github.token }}
outputs:
  changed:
    description: How many derived files this run changed.
  pull-requests:
    description: The numbers of the open proposals, as a JSON array.
runs:
  using: node24
  main: dist/index.mjs
