#!/usr/bin/env bash
# Checks that every handler of an optimised x86-64 binary, fused ones too, jumps to the next. One that
# called it would overflow the native stack in a long loop.
#
#     tools/check_jumps.sh target/release/hornbill
set -euo pipefail
objdump --disassemble --demangle --no-show-raw-insn "$1" | awk '
    /^[0-9a-f]+ </ { inside = /handlers::handler>/; handlers += inside; start = $1 }
    inside && /\tcall/ && (/\*/ && !/%rip/ || /handlers::(handler|run_slow_path)>/) { print start ":" $0; calls++ }
    END { print handlers " handlers, " calls + 0 " calls among them"; exit calls || handlers < 100 }'
