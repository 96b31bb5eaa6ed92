#!/usr/bin/env bash
# Removes features from a copy of the committed HEAD, and checks and tests what is left.
# Usage: scripts/without-feature.sh NAME...
set -euo pipefail
cd "$(dirname "$0")/.."
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
git archive HEAD | tar -x -C "$copy"
ln -s "$PWD/node_modules" "$copy/node_modules"
cd "$copy"
git init -q
for name in "$@"; do
  rm -r "features/$name"
  rm -rf "console/$name" "test/$name" "bench/$name"
  # Its line in the list, and those of any names that the package exports from it.
  sed -i "\#'./$name/index.ts'#d" features/index.ts
  sed -i "\#/features/$name/#d" index.ts testing/index.ts
done
node scripts/build.mjs
npm run -s check
npx vitest run
