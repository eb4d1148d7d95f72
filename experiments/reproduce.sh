#!/usr/bin/env bash
# Usage: experiments/reproduce.sh EXPERIMENT [CLASS...]
# Recomputes a published experiment from its recording, and compares each table with the committed one.
# With classes, only their records are recomputed, and the tables take the other records as committed.
set -euo pipefail
cd "$(dirname "$0")/.."

name=${1:?name an experiment, such as sf110}
shift
published=results/$name
again=results/reproduced/$name

rm -rf "$again"
mkdir -p "$again"
only=()
if (($#)); then
  for class; do only+=(--only "class=$class"); done
  grep --invert-match --fixed-strings --file <(printf '"class":"%s"\n' "$@") "$published/records.jsonl" >"$again/records.jsonl"
fi
target/release/suitelab run "experiments/$name.yaml" --replay --out "$again" "${only[@]}" >/dev/null

matching=0
differing=0
for table in "$published"/tables/*.csv; do
  if cmp --silent "$table" "$again/tables/${table##*/}"; then
    matching=$((matching + 1))
  else
    echo "$table differs from $again/tables/${table##*/}"
    differing=$((differing + 1))
  fi
done
printf '\n%d tables equal the committed ones, and %d differ.\n\n' "$matching" "$differing"

target/release/suitelab report "experiments/$name.yaml" --out "$again"
((differing == 0))
