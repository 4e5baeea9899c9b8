#!/usr/bin/env bash
# Checks that every handler of an optimised build, fused ones too, jumps to the next. One that
# called it would overflow the native stack in a long loop. A build that uses the loop fails too.
#
#     tools/check_jumps.sh target/release/hornbill    # ELF, PE or Mach-O with symbols; x86-64 or ARM
#     tools/check_jumps.sh FILE.s...                  # what `rustc --emit asm` wrote
set -euo pipefail
[ $# -gt 0 ] || { echo "usage: $0 BINARY | FILE.s..." >&2; exit 2; }

assembly() {
    case $1 in *.s) cat "$@"; return ;; esac
    local objdump=objdump
    # GNU's reads only the machine's own instruction set.
    case $(objdump --file-headers "$1" 2>&1) in *UNKNOWN*) objdump=aarch64-linux-gnu-objdump ;; esac
    # Only ELF has these. They say where a call through the global offset table leads.
    "$objdump" --dynamic-reloc "$1" 2> /dev/null || true
    "$objdump" --disassemble --no-show-raw-insn "$1"
}

# Names are left mangled: both of Rust's schemes spell a path as lengths and names.
assembly "$@" | awk '
    function address(text) { sub(/^.*0x/, "", text); sub(/^0+/, "", text); return text }
    function fault(place) { print place; calls++ }
    BEGIN { chained = "8handlers(7handler|13run_slow_path)" }

    $2 == "R_X86_64_RELATIVE" { slots[address($1)] = address($3); next }

    # A function starts. Local labels in assembly text start with a dot or an L.
    /^[0-9a-f]+ <.*>:/ || /^[_"A-KM-Za-z][^ \t]*:/ {
        name = $NF
        inside = name ~ chained
        in_slow_path = name ~ /8handlers13run_slow_path/
        handlers += inside && !in_slow_path
        if (inside) starts[address($1)] = 1
        work_calls = 0
        next
    }
    !inside { next }

    { sub(/^ *[0-9a-f]+:/, ""); sub(/^[ \t]*(notrack|rex[.0-9A-Z]*)[ \t]/, "") }
    in_slow_path && ($1 == "br" || $1 ~ /^jmp/ && $2 ~ /^\*/) { is_chained = 1 }
    $1 !~ /^(callq?|blr?)$/ { next }
    $0 ~ chained { fault(name $0); next }
    /%rip/ { if ($3 == "#") through[address($4)] = name $0; next }
    # The slow path rightly makes one call through a pointer, to do its work.
    ($1 == "blr" || $2 ~ /^\*/) && !(in_slow_path && !work_calls++) { fault(name $0) }

    END {
        for (slot in through) if (slot in slots && slots[slot] in starts) fault(through[slot])
        print handlers + 0 " handlers, " calls + 0 " calls among them"
        if (handlers < 100) print "too few handlers were found: are the symbols stripped?"
        else if (!is_chained) print "the slow path does not jump to the next handler"
        exit calls || handlers < 100 || !is_chained
    }'
