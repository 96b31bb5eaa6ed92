#!/usr/bin/env bash
# Removes features from a copy of the committed HEAD, and checks and tests what is left.
# Usage: scripts/without-feature.sh NAME...
# TESTS='test/api test/docs' runs only those tests.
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
  rm -rf "console/$name" "test/$name" "test/outside/$name" "bench/$name"
  # Its line in the list, and each statement that exports names from it, which may span lines.
  sed -i "\#'./$name/index.ts'#d" features/index.ts
  perl -0pi -e "s#^export [^;]*/features/$name/[^;]*;\n##mg" index.ts testing/index.ts
done
node scripts/build.mjs
npm run -s check
npx vitest run ${TESTS:-}
