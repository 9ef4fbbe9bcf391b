#!/usr/bin/env bash
# Installs the real Claude Code, Codex, Gemini CLI and OpenCode into .tools/. Run test/dsh/install.sh first, for Node 24.
set -euo pipefail
cd "$(dirname "$0")/../.."
mkdir -p .tools/agents

cmp --silent test/agents/hosts/package.json .tools/agents/installed.json && exit
cp test/agents/hosts/package.json .tools/agents/
PATH="$PWD/.tools/node/node_modules/.bin:$PATH" npm install --prefix .tools/agents --no-audit --no-fund
cp test/agents/hosts/package.json .tools/agents/installed.json
