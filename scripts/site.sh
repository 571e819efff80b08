#!/usr/bin/env bash
# Builds the static site in dist/. With --quick, skips the slow optimizations.
# Needs cargo with the wasm32 target, wasm-pack, wasm-bindgen, wasm-opt, node and `npm ci`.
set -euo pipefail
cd "$(dirname "$0")/.."

case "${1-}" in
  "") profile=(--release) ;;
  --quick) profile=(--dev) ;;
  *) echo "usage: scripts/site.sh [--quick]" >&2 && exit 2 ;;
esac

# A directory of its own, since the wasm toolchain may not be the native one.
export CARGO_TARGET_DIR="$PWD/target/wasm"
# The first load has a budget.
export CARGO_PROFILE_RELEASE_OPT_LEVEL=z

# build_wasm CRATE FOLDER NAME
build_wasm() {
  wasm-pack --quiet build "${profile[@]}" --target web --mode no-install --no-pack \
    --out-dir "$PWD/dist/$2" --out-name "$3" "web/$1" -- --locked
  # It would hide the site from anyone who publishes dist/ through git.
  rm "dist/$2/.gitignore"
}

rm -rf dist
build_wasm viewer viewer viewer
build_wasm engine pkg spvlab
build_wasm app app app

npx esbuild www/main.ts www/worker.ts style=www/styles/style.css --outdir=dist --log-level=warning \
  --bundle --splitting --minify --format=esm --target=es2022 --loader:.woff2=file
cp index.html www/icon.svg dist/
if [[ -d www/lessons ]]; then cp -R www/lessons dist/; fi

mkdir dist/licenses
cp LICENSE-* dist/licenses/
for package in @codemirror/view @fontsource-variable/inter idb-keyval; do
  cp "node_modules/$package"/LICEN[CS]E "dist/licenses/${package##*/}.txt"
done
