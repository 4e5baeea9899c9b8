#!/usr/bin/env bash
# Runs seeded random programs in two ways, and shows where the outcomes differ.
#
#     tools/compare_engines.sh target/release/hornbill FIRST_SEED LAST_SEED [OTHER...]
#
# Each OTHER is `swipl`, or a value of HORNBILL_SWITCHES. The default is every one in tests/switches.txt.
set -euo pipefail
root=$(dirname "$0")/..
hornbill=$1 first=$(($2)) last=$(($3))
others=("${@:4}")
[ $# -gt 3 ] || mapfile -t others < "$root/tests/switches.txt"

outcomes() {
    "$@" -q -g "print_outcomes($family, $first, $last)" -t halt \
        "$root/tests/fixtures/engine/random_programs.pl" 2> /dev/null
}

status=0
for family in plain rules attributes assignment; do
    usual=$(outcomes "$hornbill")
    for other in "${others[@]}"; do
        command=(env "HORNBILL_SWITCHES=$other" "$hornbill")
        [ "$other" != swipl ] || command=(swipl --on-error=print)
        diff <(echo "$usual") <(outcomes "${command[@]}") || { echo "$family differs with $other"; status=1; }
    done
done
[ $status = 1 ] || echo "the outcomes are the same"
exit $status
