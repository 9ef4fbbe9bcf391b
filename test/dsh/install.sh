#!/usr/bin/env bash
# Installs the real DSH, with the Node and pnpm that it needs, into .tools/. The lockfile pins Cordis:
# with its newest versions DSH crashes at start.
set -euo pipefail
cd "$(dirname "$0")/../.."
mkdir -p .tools/node .tools/dsh

[ -x .tools/node/node_modules/.bin/pnpm ] || npm install --prefix .tools/node --no-audit --no-fund node@24 pnpm@11.7.0
cp test/dsh/host/* .tools/dsh/
PATH="$PWD/.tools/node/node_modules/.bin:$PATH" pnpm_config_update_notifier=false \
  pnpm --dir .tools/dsh install --frozen-lockfile --ignore-scripts --reporter=silent
