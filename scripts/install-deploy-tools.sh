#!/bin/sh
# Puts the programs that `make deploy-check` needs and the PATH lacks into a folder. It needs no root, and starts nothing.
set -eu
mkdir -p "$1/bin"
cd "$1"
PATH="$PWD/bin:$PATH"

from_conda_forge() { # program, package
    command -v "$1" >/dev/null && return
    command -v micromamba >/dev/null || { echo "Install $1, or micromamba to fetch it." >&2; exit 1; }
    micromamba create --quiet --yes --prefix "$PWD/$2" --channel conda-forge "$2" >/dev/null
    ln -sf "$PWD/$2/bin/$1" bin/
}

docker compose version >/dev/null 2>&1 || from_conda_forge docker-compose docker-compose
from_conda_forge kubectl kubernetes-client

# conda-forge's build has no promtool. Debian's is unpacked, as installing it would start a server on every interface.
for program in prometheus promtool; do
    command -v "$program" >/dev/null && continue
    command -v apt-get >/dev/null || { echo "Install Prometheus, with promtool." >&2; exit 1; }
    [ -e "debian/usr/bin/$program" ] || { apt-get download -qq "$program" && dpkg --extract "$program"_*.deb debian; }
    ln -sf "$PWD/debian/usr/bin/$program" bin/
done
