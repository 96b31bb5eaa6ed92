#!/bin/sh
# Runs a command with BRIDLE_DATABASE_URL set to a throwaway PostgreSQL server, then removes the server.
# Exits with the command's status, or with 69 when PostgreSQL is not installed.
set -eu

if [ $# -eq 0 ]; then
  echo "usage: $0 COMMAND [ARGUMENT...]" >&2
  exit 64
fi

# Debian keeps the server's programs off PATH, in a folder for each version.
initdb=$(command -v initdb || printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -n 1)
if [ ! -x "$initdb" ]; then
  echo "PostgreSQL is not installed: run 'apt-get install postgresql' or 'brew install postgresql'." >&2
  exit 69
fi
bin=$(dirname "$initdb")

folder=$(mktemp -d "${TMPDIR:-/tmp}/bridle-postgres.XXXXXX")

# PostgreSQL refuses to run as root.
as_owner() (
  cd "$folder"
  if [ "$(id -u)" -eq 0 ]; then runuser -u nobody -- "$@"; else "$@"; fi
)

remove_server() {
  as_owner "$bin/pg_ctl" stop --pgdata data --mode immediate >/dev/null 2>&1 || true
  rm -rf "$folder"
}
trap remove_server EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

fail() {
  cat "$folder/log" >&2
  exit 1
}

password=$(node -p 'crypto.randomUUID()')
port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(`${s.address().port}`); s.close(); })')
locale=$(locale -a | grep -iE -m 1 '^(C|en_US)\.utf-?8$' || echo C)
echo "$password" >"$folder/password"
: >"$folder/log"
if [ "$(id -u)" -eq 0 ]; then chown -R nobody "$folder"; fi

# --no-sync spares only initdb's own flush: the server keeps its default durability.
as_owner "$bin/initdb" --pgdata data --username bridle --pwfile password --auth scram-sha-256 \
  --encoding UTF8 --locale "$locale" --no-sync >>"$folder/log" 2>&1 || fail
as_owner "$bin/pg_ctl" start --pgdata data --wait \
  --options "-c listen_addresses=127.0.0.1 -c port=$port -c unix_socket_directories= -c max_connections=200" \
  </dev/null >>"$folder/log" 2>&1 || fail

BRIDLE_DATABASE_URL="postgres://bridle:$password@127.0.0.1:$port/postgres" "$@"
