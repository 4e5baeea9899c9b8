#!/usr/bin/env bash
# Runs seeded random programs with and without native code, and shows where the outcomes differ.
#
#     tools/compare_native.sh target/release/hornbill FIRST_SEED LAST_SEED
#
# Give it a few dozen seeds at a time: early in a run, code is translated anew most often.
set -euo pipefail
hornbill=$1 first=$(($2)) last=$(($3))

outcomes() {
    HORNBILL_SWITCHES=$1 "$hornbill" -q -g "print_routines($family, $first, $last, $rounds)" -t halt \
        "$(dirname "$0")/../tests/fixtures/engine/random_routines.pl" 2> /dev/null || echo "$1 ends with $?"
}

status=0
for family in numbers terms control attributes assignment changes coroutines; do
    # Code that is translated when it is first reached, and code that has to become hot.
    for trial in "3 native" "130"; do
        read -r rounds setting <<< "$trial"
        diff <(outcomes no_native) <(outcomes "$setting") || { echo "$family differs: $trial"; status=1; }
    done
done
[ $status = 1 ] || echo "the outcomes are the same"
exit $status
