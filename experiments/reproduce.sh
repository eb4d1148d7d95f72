#!/usr/bin/env bash
# Usage: experiments/reproduce.sh EXPERIMENT [CLASS...]
# Recomputes a published experiment, or some of its classes, from its recording, and compares the values with the committed ones.
set -euo pipefail
cd "$(dirname "$0")/.."

name=${1:?name an experiment, such as sf110}
shift
again=results/reproduced/$name
only=()
for class; do only+=(--only "class=$class"); done

rm -rf "$again"
target/release/suitelab run "experiments/$name.yaml" --replay --out "$again" "${only[@]}"
if (($#)); then echo "the pending cells are those of other classes, and are not compared" >&2; fi
target/release/suitelab diff --values "results/$name" "$again"
