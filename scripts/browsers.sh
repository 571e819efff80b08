# shellcheck shell=bash disable=SC2154
# Finds or installs the tests' browsers, and exports their paths as CHROMIUM and FIREFOX.
# Part of setup.sh.

install_chromium() {
  CHROMIUM=${CHROMIUM:-$(first_that_runs chromium chromium-browser google-chrome \
    "/Applications/Chromium.app/Contents/MacOS/Chromium" \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")}
  export CHROMIUM
  if [[ -n $CHROMIUM ]]; then return; fi

  if is_debian; then
    # The shell is Chromium without its windows, which would be made anew for each test.
    install_once "$tools/chromium-headless-shell" chromium-headless-shell unpack_debian chromium-headless-shell chromium-common
    CHROMIUM=$tools/chromium-headless-shell/start
    return
  fi
  export PLAYWRIGHT_BROWSERS_PATH=$tools/playwright
  step npx playwright install chromium --no-shell ||
    fail "install Chromium or Chrome, and put it on PATH or its path in CHROMIUM"
  CHROMIUM=$(node -p 'require("playwright-core").chromium.executablePath()')
}

install_firefox() {
  FIREFOX=${FIREFOX:-$(first_that_runs firefox-esr firefox /Applications/Firefox.app/Contents/MacOS/firefox)}
  export FIREFOX
  if [[ -n $FIREFOX ]]; then return; fi

  is_debian || fail "install Firefox, and put it on PATH or its path in FIREFOX"
  install_once "$tools/firefox-esr" firefox-esr unpack_debian firefox-esr
  FIREFOX=$tools/firefox-esr/start
}

first_that_runs() {
  local name
  for name in "$@"; do
    if quietly "$name" --version; then
      command -v "$name"
      return
    fi
  done
}

is_debian() {
  grep -qsx ID=debian /etc/os-release
}

# unpack_debian BROWSER PACKAGE...: unpacks Debian's packages into .tools/BROWSER, with the libraries
# and fonts that the machine lacks. With its own lists and cache, apt needs no root.
unpack_debian() {
  local folder=$tools/$1 package
  local apt=(apt-get -qq -o "Dir::State::Lists=$folder/apt/lists" -o "Dir::Cache=$folder/apt"
    -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$folder"/apt/{lists,archives}/partial
  "${apt[@]}" update
  "${apt[@]}" install --download-only --reinstall --no-install-recommends "$@" fonts-dejavu-core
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
browser=$(basename "$here")
for libraries in "$here"/lib/*-linux-* "$here"/usr/lib/*-linux-* "$here"/usr/lib/*-linux-*/pulseaudio; do
  export LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
FONTCONFIG_FILE=$here/fonts.conf exec "$here/usr/lib/${browser%-headless-shell}/$browser" "$@"
SCRIPT
  chmod +x "$folder/start"
}
