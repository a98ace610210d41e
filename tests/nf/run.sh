#!/usr/bin/env bash
# nf-test calls `nextflow`, so give it the provisioned engine if there is none on PATH.
set -euo pipefail
cd "$(dirname "$0")/../.."
if ! command -v nextflow >/dev/null; then
    python tests/engines.py .nf-test/engine
    export PATH=$PWD/.nf-test/engine:$PATH
fi
nf-test test "$@"
