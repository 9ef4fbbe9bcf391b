# This repository is an experience repository too: its own action compiles knowledge/.
name: WikiSkill

on:
  push:
    branches: [main]
    paths: ["knowledge/raw/**", "knowledge/ledger/**"]
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency:
  group: wikiskill

jobs:
  wikiskill:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          sparse-checkout: action
          persist-credentials: false
      - uses: ./action
