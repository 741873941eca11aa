# shellcheck shell=bash
# What the scripts in ci/ share. Sourcing it moves to the root of the checkout.
set -euo pipefail

script=$(realpath -- "$0")
CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.."

export TIDEMARK_CACHE=${TIDEMARK_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tidemark}
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$(nproc)}
# Where ci/setup puts the linters that Debian lacks.
export PATH=$TIDEMARK_CACHE/python-tools/bin:$TIDEMARK_CACHE/actionlint/bin:$PATH

# Prints the comment that opens the running script.
usage() { sed -n '/^# shellcheck/q; 2,/^[^#]/s/^#\( \|$\)//p' "$script"; }

refuse_usage() {
  usage >&2
  exit 2
}

stage() { printf '\n== %s (at %d:%02d)\n' "$*" $((SECONDS / 60)) $((SECONDS % 60)); }

if [[ ${1:-} == --help || ${1:-} == -h ]]; then
  usage
  exit
fi
