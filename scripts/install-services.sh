#!/bin/sh
# Installs what the local Kafka and Redis need, or with `browser` Chromium, where this machine allows it without a password.
# Whatever stays missing is named, and only the tests that need it are skipped.

install() { # program, Debian package, Homebrew formula
    command -v "$1" >/dev/null && return
    echo "Installing $1"
    if command -v apt-get >/dev/null; then
        [ "$(id -u)" = 0 ] && root="" || root="sudo -n"
        $root apt-get update -qq && $root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$2" >/dev/null
    elif command -v brew >/dev/null; then
        brew install "$3"
    fi
    command -v "$1" >/dev/null || echo "Could not install $1; install $2 to run what needs it." >&2
}

if [ "$1" = browser ]; then
    command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null || install chromium chromium chromium
    exit 0
fi
install java default-jre-headless openjdk
install mvn maven maven
install redis-server redis-server redis
install openssl openssl openssl
