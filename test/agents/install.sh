#!/usr/bin/env bash
# Installs the real coding agents into .tools/. Run test/dsh/install.sh first, for Node 24.
set -euo pipefail
cd "$(dirname "$0")/../.."

# install <manifest> <folder>
install() {
  cmp --silent "$1" "$2/installed.json" && return
  mkdir -p "$2"
  cp "$1" "$2/"
  PATH="$PWD/.tools/node/node_modules/.bin:$PATH" npm install --prefix "$2" --no-audit --no-fund
  cp "$1" "$2/installed.json"
}

install test/agents/hosts/package.json .tools/agents
install test/agents/hosts/opencode2/package.json .tools/opencode2
