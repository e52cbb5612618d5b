#!/usr/bin/env bash
# benches/save-seeded.sh PART...: saves results that are counts, not times, in benches/results/.
#
#   sizes          bits a key, beside the other filters
#   scalable-sizes the same, and the rate, for filters that grow to 10^8 keys
#   range-filters  the range filters' study and accuracy. Needs Debian's wamerican-huge
#   slatedb        the data blocks that SlateDB reads under each policy
set -euo pipefail
cd "$(dirname "$0")/.."

# save TITLE COMMAND...: writes the command's output to this part's file. A failure keeps the old one.
save() {
    local text
    text=$("${@:2}")
    printf '# %s\n\n%s\n\n%s\n' "$1" "From \`benches/save-seeded.sh $part\`." "$text" |
        tee "benches/results/$part.md"
}

study() {
    cargo run --release -p rsqf-range --example study -- --svg range/examples/study/transfers.svg --distance-svg docs/range-filters.svg
}

slatedb() {
    cargo test -p rsqf-slatedb --test suite reads:: -- --nocapture --test-threads 1 |
        sed -n 's/.*: data blocks read.*/\n## &\n/p; /^|/p' | tail -n +2
}

(($#)) || set -- ''
for part; do
    case $part in
    sizes | scalable-sizes) cargo run --release -p rsqf-benches --bin compare -- --save "$part" ;;
    range-filters) save "Range filters: wasted reads, and accuracy" study ;;
    slatedb) save "SlateDB's reads" slatedb ;;
    *) echo "name some of these parts: sizes scalable-sizes range-filters slatedb" >&2 && exit 1 ;;
    esac
done
