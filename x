#!/usr/bin/env bash
# Builds, serves, tests and times spvlab. Each command first installs what it needs into .tools.
set -euo pipefail
cd "$(dirname "$0")"
source scripts/setup.sh

usage() {
  cat <<'TEXT'
usage: ./x COMMAND

  serve   build the playground and serve it on loopback
  build   build target/release/spvlab and the static site in dist/
  test    run every check: format, lints, types, Rust tests and browser tests
  bench   time -O beside spirv-opt, and reduce beside spirv-reduce
TEXT
}

command_serve() {
  set_up site
  build_site
  exec npm run serve -- "$@"
}

command_build() {
  set_up site
  build_command
  build_site
}

command_test() {
  set_up site linters judges browser
  step cargo fmt --all --check
  step cargo clippy --workspace --all-targets --locked -- -D warnings
  SPVLAB_REQUIRE_JUDGES=1 step cargo test --workspace --locked --no-fail-fast
  build_site
  step npm run lint
  step npm run typecheck
  step npm test
}

command_bench() {
  set_up judges
  build_command
  step cargo run --locked -p spvlab-tests --bin bench -- target/release/spvlab
  step cargo run --locked -p spvlab-tests --bin bench_reduce -- target/release/spvlab
  step cargo run --locked -p spvlab-tests --bin bench_size
}

build_command() {
  step cargo build --release --locked -p spvlab-cli --target-dir target
}

build_site() {
  with_wasm_rust step bash scripts/site.sh
}

case "${1-}" in
  serve | build | test | bench) "command_$1" "${@:2}" ;;
  help | -h | --help) usage ;;
  *) usage >&2 && exit 2 ;;
esac
