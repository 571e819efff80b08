#!/usr/bin/env bash
# Builds the static site in dist/, with the JavaScript package in dist/pkg/.
# With --quick, skips the slow optimizations.
# Needs cargo with the wasm32 target, wasm-pack, wasm-bindgen, wasm-opt, node and `npm ci`,
# and the Khronos tools that scripts/setup.sh builds.
set -euo pipefail
cd "$(dirname "$0")/.."

case "${1-}" in
  "") profile=(--release) ;;
  --quick) profile=(--dev) ;;
  *) echo "usage: scripts/site.sh [--quick]" >&2 && exit 2 ;;
esac

# A directory of its own, since the wasm toolchain may not be the native one.
export CARGO_TARGET_DIR="$PWD/target/wasm"
# What wasm-pack makes for the page, and the files that the page fetches.
built=target/site
files=target/site-files
khronos=.tools/khronos

main() {
  rm -rf dist $built $files
  build_package
  # The first load has a budget. The app runs no pass, and only shares the viewer's build of the library.
  SPVLAB_FIRST_ENGINE=1 build_wasm z wasm/viewer $built/viewer viewer
  SPVLAB_FIRST_ENGINE=1 build_wasm z app $built/app app
  build_wasm z wasm/wgsl $built/wgsl wgsl

  gather_page
  gather_compilers
  node scripts/release.js $files dist
  gather_licenses
  tar -czf target/spvlab-site.tar.gz -C dist .
}

build_package() {
  # The crates that the benchmarks spend their time in are built for speed, and the rest for size.
  local crate fast=()
  for crate in spvlab spvlab-{eval,grammar,ir,package,passes,rules,run,text,timeline,validate}; do
    fast+=(--config "profile.release.package.$crate.opt-level=3")
  done
  build_wasm s wasm/package dist/pkg spvlab "${fast[@]}"
  # It would hide the package from npm, and from anyone who publishes dist/ through git.
  rm dist/pkg/.gitignore
  cp web/wasm/package/package/* LICENSE-* dist/pkg/
  cp docs/javascript.md dist/pkg/README.md
  (cd dist/pkg && npm pkg set version="$(sed -n 's/^version = "\(.*\)"/\1/p' ../../Cargo.toml)")
}

# build_wasm OPT_LEVEL CRATE FOLDER NAME [CARGO_FLAG]...
build_wasm() {
  CARGO_PROFILE_RELEASE_OPT_LEVEL=$1 wasm-pack --quiet build "${profile[@]}" --target web \
    --mode no-install --no-pack --out-dir "$PWD/$3" --out-name "$4" "web/$2" -- --locked "${@:5}"
}

gather_page() {
  bundle www/main.ts www/worker.ts style=www/styles/style.css --splitting --loader:.woff2=file
  node scripts/font.js $files/*.woff2
  copy_to . www/icon.svg
  copy_to app $built/app/app_bg.wasm
  copy_to viewer $built/viewer/viewer_bg.wasm
  copy_to pkg dist/pkg/spvlab_bg.wasm
}

# Each has a folder of its own, which the service worker keeps once it has been used.
gather_compilers() {
  bundle sources/glsl/worker=www/sources/glslang.ts sources/cross/worker=www/sources/cross.ts \
    sources/wgsl/worker=www/sources/wgsl.ts \
    --define:GLSLANG_VERSION="'$(<$khronos/glslang.version)'" \
    --define:CROSS_VERSION="'$(<$khronos/spirv-cross.version)'"
  copy_to sources/glsl $khronos/glslang.wasm
  copy_to sources/cross $khronos/spirv-cross.wasm
  copy_to sources/tools $khronos/spirv-tools.wasm
  copy_to sources/wgsl $built/wgsl/wgsl_bg.wasm
}

bundle() {
  npx esbuild "$@" --outdir=$files --log-level=warning --bundle --minify --format=esm --target=es2022
}

# copy_to FOLDER PATH...
copy_to() {
  mkdir -p "$files/$1"
  cp -R "${@:2}" "$files/$1/"
}

gather_licenses() {
  mkdir dist/licenses
  cp LICENSE-* dist/licenses/
  cp $khronos/*.txt dist/licenses/
  for package in @codemirror/view @fontsource-variable/inter idb-keyval; do
    cp "node_modules/$package"/LICEN[CS]E "dist/licenses/${package##*/}.txt"
  done
}

main
