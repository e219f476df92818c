#!/bin/sh
# The images' one install step: install.sh ENVIRONMENT REQUIREMENT. `make deploy-check` runs it too.
set -eu
tools=$(mktemp -d)
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check uv
python3 -m venv --without-pip "$1"
"$tools/bin/uv" pip install --quiet --compile-bytecode --python "$1/bin/python" "$2"
rm -r "$tools"
"$1/bin/jointedi" --version
