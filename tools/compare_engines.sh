#!/usr/bin/env bash
# Runs seeded random programs on hornbill and on SWI-Prolog, and shows where the outcomes differ.
#
#     tools/compare_engines.sh target/release/hornbill FIRST_SEED LAST_SEED
set -euo pipefail
programs=$(dirname "$0")/../tests/fixtures/engine/random_programs.pl
run() { "$@" -q -g "print_outcomes($first, $last)" -t halt "$programs" 2>/dev/null; }
first=$(($2)) last=$(($3))
diff <(run "$1") <(run swipl --on-error=print) && echo "the outcomes are the same"
