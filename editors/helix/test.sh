#!/usr/bin/env bash
# Run by editors/test: sees the diagnostic in $SAMPLE, applies the fix, and compares with $FIXED.
set -euo pipefail

export XDG_CONFIG_HOME=$SCRATCH/config
mkdir -p "$XDG_CONFIG_HOME/helix"
cp "$(dirname "$0")/languages.toml" "$XDG_CONFIG_HOME/helix/"

terminal() { tmux -u -f /dev/null -S "$SCRATCH/tmux" "$@"; }
shows() { terminal capture-pane -p | grep -F "$1" >/dev/null; }
is_fixed() { ! shows varint-size-loop && ! shows while; }

wait_until() {
    for _ in {1..300}; do
        "$@" && return
        sleep 0.1
    done
    echo "timed out waiting until: $*" >&2
    terminal capture-pane -p >&2
    return 1
}

terminal new-session -d -x 160 -y 40 -c "$(dirname "$SAMPLE")" hx "$(basename "$SAMPLE"):6:3"
trap 'terminal kill-server' EXIT

wait_until shows 'loop computes'
terminal send-keys Space a
wait_until shows 'Replace with the closed form'
terminal send-keys Enter
wait_until is_fixed
terminal send-keys :write Enter
wait_until cmp -s "$SAMPLE" "$FIXED"
