#!/bin/bash
# Types at the prompt of a Windows binary, in Wine's console, and checks what the screen shows.
#
#     tools/check_console.sh target/cross/x86_64-pc-windows-gnu/release/hornbill.exe
set -euo pipefail
hornbill=$(realpath "$1") emulate=$(realpath "$(dirname "$0")/emulate") folder=$(mktemp -d)
console() { tmux -u -f /dev/null -S "$folder/socket" "$@"; }
trap 'console kill-server 2> /dev/null; rm -r "$folder"' EXIT

screen() { console capture-pane -p "$@"; }
press() { console send-keys "$@"; }
enter() { press -l "$1" && press Enter; }

# Waits until the screen, with its lines joined by one `|`, ends with something that fits a pattern.
see() {
    for _ in {1..600}; do
        [[ $(screen | tr -s '\n' '|') =~ $1\|$ ]] && return
        sleep 0.1
    done
    echo "expected $1 at the end of:"
    screen
    exit 1
}

start() {
    console "$@" -c "$folder" env -u NO_COLOR HORNBILL_HISTORY=history bash -c \
        '"$0" "$1" case.pl; echo "status $?"; sleep 600' "$emulate" "$hornbill"
    see '\?-'
}

cat > "$folder/case.pl" <<'END'
grandparent(X, Z) :- parent(X, Y), parent(Y, Z).
parent(ann, bob).
parent(bob, cy).
ask(Name, Key) :- write('Name? '), read(Name), write('Key? '), get_single_char(Key).
go :- writeln(started), spin.
spin :- spin.
END
start new-session -d -x 100 -y 200

echo Single keys ask for more answers
enter 'between(1, 3, X).' && see 'X = 1'
press '\;' && see 'X = 1 ;\|X = 2'
press Enter && see 'X = 2 \.\|\?-'

echo Tab completes, and single keys drive the tracer
press -l 'trace, grandp' && press Tab && enter '(ann, cy).' && see 'Call: \(1\) grandparent\(ann, cy\) \?'
press c && see 'Call: \(2\) parent.*\?'
press n && see 'true\.\|\?-'

echo A program reads a corrected line, and a key
enter 'ask(N, K).' && see 'Name\?'
press -l 'zoëx' && press BSpace && enter . && see 'Name\? zoë\.\|Key\?'
press y && see 'N = zoë,\|K = 121\.\|\?-'

echo Ctrl-C ends a read, and drops what was typed
enter 'ask(N, K).' && see 'Name\?'
press -l half && see 'Name\? half'
press C-c && see 'Execution aborted\|\?-'

echo Ctrl-D ends typed clauses
enter '[user].' && see '\[user\]\.\|:'
enter 'likes(ann, tea).' && see 'tea\)\.\|:'
press C-d && see 'true\.\|\?-'
enter 'likes(ann, What).' && see 'What = tea\.\|\?-'

echo Ctrl-C says where a loop is, and keeps the session
enter go. && see 'started.*'
press C-c && see 'Interrupted in spin/0 at case.pl:6.*\?'
press a && see 'Execution aborted\|\?-'

echo A time limit ends a wait for a key
enter 'catch(call_with_time_limit(0.1, get_single_char(_)), E, true).' && see 'E = time_limit_exceeded\.\|\?-'

echo Errors are coloured
enter nope. && see 'error: unknown procedure nope/0.*\?-'
screen -e | grep -qE $'\e\\[[0-9;]*(31|91)m.*error'

echo Ctrl-D leaves, and the history is kept
enter 'X is 6 * 7.' && see 'X = 42\.\|\?-'
press C-d && see 'status 0'
start respawn-pane -k
press Up Enter && see 'X = 42\.\|\?-'
enter 'halt(3).' && see 'status 3'
