# shellcheck shell=bash disable=SC2154
# Finds or installs a browser for the tests, and exports its path as CHROMIUM. Part of setup.sh.

install_chromium() {
  CHROMIUM=${CHROMIUM:-$(own_chromium)}
  export CHROMIUM
  if [[ -n $CHROMIUM ]]; then return; fi

  if grep -qsx ID=debian /etc/os-release; then
    install_once "$tools/chromium" chromium unpack_debian_chromium "$tools/chromium"
    CHROMIUM=$tools/chromium/start
    return
  fi
  export PLAYWRIGHT_BROWSERS_PATH=$tools/playwright
  step npx playwright install chromium --no-shell ||
    fail "install Chromium or Chrome, and put it on PATH or its path in CHROMIUM"
  CHROMIUM=$(node -p 'require("playwright-core").chromium.executablePath()')
}

own_chromium() {
  local name
  for name in chromium chromium-browser google-chrome \
    "/Applications/Chromium.app/Contents/MacOS/Chromium" \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
    if quietly "$name" --version; then
      command -v "$name"
      return
    fi
  done
}

# Unpacks Debian's package, with the libraries and fonts that the machine lacks. With its own
# lists and cache, apt needs no root.
unpack_debian_chromium() {
  local folder=$1 package
  local apt=(apt-get -qq -o "Dir::State::Lists=$folder/apt/lists" -o "Dir::Cache=$folder/apt"
    -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$folder"/apt/{lists,archives}/partial
  "${apt[@]}" update
  "${apt[@]}" install --download-only --reinstall --no-install-recommends \
    chromium chromium-common fonts-dejavu-core
  for package in "$folder"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$folder"; done
  rm -r "$folder/apt"

  cat >"$folder/fonts.conf" <<'XML'
<fontconfig>
  <dir prefix="relative">usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
  <alias><family>monospace</family><prefer><family>DejaVu Sans Mono</family></prefer></alias>
  <alias><family>sans-serif</family><prefer><family>DejaVu Sans</family></prefer></alias>
</fontconfig>
XML
  cat >"$folder/start" <<'SCRIPT'
#!/bin/sh
here=$(dirname "$0")
for libraries in "$here"/lib/*-linux-* "$here"/usr/lib/*-linux-* "$here"/usr/lib/*-linux-*/pulseaudio; do
  export LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
FONTCONFIG_FILE=$here/fonts.conf exec "$here/usr/lib/chromium/chromium" "$@"
SCRIPT
  chmod +x "$folder/start"
}
