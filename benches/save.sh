#!/usr/bin/env bash
# benches/save.sh [CPU NAME]: builds, then runs every timed benchmark into benches/results/CPU-NAME/.
# Run it on a quiet machine with 8 GB free. Name the CPU where a virtual machine reports a vague one.
#
# PARTS picks some of the parts, or with PARTS='' only builds. The part kmers needs what kmers.sh does,
# and python needs the package installed, with what the scripts in python/benches name.
set -euo pipefail
cd "$(dirname "$0")/.."

cpu=${*:-$(lscpu | sed -n 's/^Model name: *//p')}
folder=benches/results/$(sed -E 's/[^a-z0-9]+/-/g; s/^-|-$//g' <<<"${cpu,,}")
read -ra parts <<<"${PARTS-cache memory batches overheads blocked counting data combining orders threads live sweeps maps scalable parts range kmers python footprint}"
built=${CARGO_TARGET_DIR:-target}/release

cargo build --release -p rsqf-benches --bin compare --bin orders --bin ranges
cargo build --release -p rsqf-range --example range_speed
[[ ${PARTS-kmers} != *kmers* && ${#parts[@]} != 0 ]] || benches/kmers.sh --build

# save NAME TITLE COMMAND...: for a command that writes no file itself. A failure keeps the old one.
save() {
    local text
    text=$("${@:3}")
    mkdir -p "$folder"
    printf '# %s\n\n%s, %s cores.\n\n%s\n' "$2" "$cpu" "$(nproc)" "$text" | tee "$folder/$1.md"
}

# As in the other parts, the rivals get huge pages too.
ranges() (
    export GLIBC_TUNABLES=glibc.malloc.hugetlb=1
    "$built/examples/range_speed" && echo && "$built/ranges"
)

python_parts() {
    python3 python/benches/speed.py &&
        printf '\n## A semi-join\n\n' && python3 python/benches/semijoin.py &&
        printf '\n## Dask\n\n' && python3 python/benches/cluster.py && echo && python3 python/benches/scale.py 2e8
}

for part in "${parts[@]}"; do
    SECONDS=0
    case $part in
    range) save range "Range filters" ranges ;;
    orders) save orders "Keys in the order of their hashes" "$built/orders" ;;
    kmers) save kmers "The kmers command" benches/kmers.sh ;;
    python) save python Python python_parts ;;
    footprint) save footprint "The cost of depending on rsqf" benches/footprint.sh ;;
    # These three are kept smaller than their defaults, to save time.
    data | threads) "$built/compare" --save --cpu "$cpu" --large 25 "$part" ;;
    sweeps) "$built/compare" --save --cpu "$cpu" --largest 26 "$part" ;;
    *) "$built/compare" --save --cpu "$cpu" "$part" ;;
    esac
    echo "--- $part took $SECONDS s" >&2
done
