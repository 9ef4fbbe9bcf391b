#!/usr/bin/env bash
# Runs a command in a network namespace that has loopback alone, so that no agent can reach its maker.
set -euo pipefail
namespace=(--net)
[ "$(id -u)" = 0 ] || namespace+=(--map-root-user)
exec unshare "${namespace[@]}" sh -c 'ip link set lo up && exec "$@"' sh "$@"
