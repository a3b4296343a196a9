# Sourced by the benchmark scripts.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
irvet=${IRVET:-$root/target/release/irvet}

# seconds COMMAND: the median time of a whole process, over RUNS runs.
seconds() {
  hyperfine --shell=none --style=none --warmup=1 --runs="${RUNS:-7}" --export-json=/dev/stdout "$1" 2>/dev/null |
    jq '.results[0].median'
}

# megabytes COMMAND: its peak resident memory.
megabytes() {
  /usr/bin/time -f %M bash -c "exec $1 >/dev/null 2>&1" 2>&1 | awk 'END { print $1 / 1024 }'
}

# beside LABEL OUR_COMMAND PEER_COMMAND: one row with time and memory of both, and the ratio.
beside() {
  local ours theirs
  ours=$(seconds "$2")
  theirs=$(seconds "$3")
  printf '%-28s irvet %7.3f s %5.0f MB   %s %7.3f s %5.0f MB   %5.1f times as fast\n' "$1" \
    "$ours" "$(megabytes "$2")" "${3%% *}" "$theirs" "$(megabytes "$3")" "$(jq -n "$theirs / $ours")"
}
