#!/usr/bin/env bash
# benches/instructions.sh [COMMIT]: the instructions that each operation takes for a key, at COMMIT
# and in the working tree, as a Markdown table. COMMIT is the latest release unless given.
# Needs valgrind. A commit's counts are kept in target/instructions, so a rerun builds only once.
set -euo pipefail
cd "$(dirname "$0")/.."

command -v valgrind >/dev/null || { echo "valgrind must be on PATH" >&2 && exit 1; }
commit=$(git rev-parse --short=7 --verify "${1:-04d86eb}^{commit}")
program=$PWD/benches/src/bin/instructions.rs
work=$PWD/target/instructions

# count TREE FOLDER: prints "name<tab>instructions a key" for the libraries in TREE. The program gets
# a package of its own in FOLDER, which spares building the other filters of the benchmarks.
count() {
    local tree=$1 folder=$2 number=0 keys name
    mkdir -p "$folder"
    cp "$tree/Cargo.lock" "$folder"
    cat >"$folder/Cargo.toml" <<END
package = { name = "instructions", edition = "2024" }
bin = [{ name = "instructions", path = "$program" }]
[workspace]
[dependencies]
rsqf.path = "$tree/rsqf"
cqf.path = "$tree/cqf"
rsqf-range.path = "$tree/range"
END
    local api=()
    grep -rq RsqfSet "$tree/rsqf/src" || api=(--cfg v0_1)
    cargo rustc --quiet --release --manifest-path "$folder/Cargo.toml" --target-dir "$work/target" -- "${api[@]}"
    rm -f "$folder"/calls*
    valgrind --quiet --tool=callgrind --callgrind-out-file="$folder/calls" \
        --zero-before=instructions::measured --dump-after=instructions::measured \
        "$work/target/release/instructions" >"$folder/names"
    while IFS=$'\t' read -r keys name; do
        awk -v name="$name" -v keys="$keys" '$1 == "totals:" { print name "\t" $2 / keys }' \
            "$folder/calls.$((++number))"
    done <"$folder/names"
}

before=$work/$commit/$({ rustc --version && echo "${RUSTFLAGS:-}" && cat "$program"; } | cksum | tr ' ' -)
if [[ ! -f $before ]]; then
    mkdir -p "$work/$commit/tree"
    git archive "$commit" | tar -xC "$work/$commit/tree"
    count "$work/$commit/tree" "$work/$commit/package" >"$before.part"
    mv "$before.part" "$before"
fi
count "$PWD" "$work/now" >"$work/counts"

echo "| Operation | $commit | Working tree | Change |"
echo "|---|--:|--:|--:|"
paste "$before" "$work/counts" |
    awk -F '\t' '{ printf "| %s | %.1f | %.1f | %+.1f%% |\n", $1, $2, $4, 100 * ($4 / $2 - 1) }'
