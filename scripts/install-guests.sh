#!/usr/bin/env bash
# Installs the pinned OpenClaw and Hermes that test/outside/ runs, into .guests/ or $BRIDLE_GUESTS.
# Needs micromamba, for the Node.js 24 that OpenClaw asks for, and Python 3.11 to 3.13.
set -euo pipefail
folder=${BRIDLE_GUESTS:-$(cd "$(dirname "$0")/.." && pwd)/.guests}
node=24.16.0 openclaw=2026.9.6 hermes=0.19.0

install_openclaw() {
  micromamba create --yes --quiet --prefix "$1/node" --override-channels --channel conda-forge "nodejs=$node"
  export PATH="$1/node/bin:$PATH"
  npm install --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel error "openclaw@$openclaw"
  # Its own script only tidies its own files. Left pending, it would run at the start of a turn.
  node "$1/node_modules/openclaw/scripts/postinstall-bundled-plugins.mjs"
}

install_hermes() {
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check --no-compile "hermes-agent[mcp]==$hermes"
}

install() {
  [ "$(cat "$folder/$1/installed" 2>/dev/null)" = "$2" ] && return
  rm -rf "${folder:?}/$1"
  mkdir -p "$folder/$1"
  "install_$1" "$folder/$1"
  echo "$2" >"$folder/$1/installed"
}

install openclaw "$openclaw on $node" &
first=$!
install hermes "$hermes" &
second=$!
wait "$first"
wait "$second"
