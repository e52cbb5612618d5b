#!/usr/bin/env bash
# benches/footprint.sh [COMMIT]: what it costs to depend on rsqf, at COMMIT and in the working tree,
# as a Markdown table. COMMIT is the latest release unless given.
#
# The program only inserts, asks and removes. It gets a clean build with cargo's default release
# profile, as a user's would. ROUNDS builds take turns, and each keeps its least CPU time.
set -euo pipefail
cd "$(dirname "$0")/.."

commit=$(git rev-parse --short=7 --verify "${1:-04d86eb}^{commit}")
work=$PWD/target/footprint
mkdir -p "$work/$commit"
git archive "$commit" | tar -xC "$work/$commit"

# program NAME DEPENDENCY MAKE REMOVED: writes a package whose filter is MAKE.
program() {
    mkdir -p "$work/$1/src"
    printf '%s\n' 'package = { name = "small", edition = "2024" }' '[workspace]' '[dependencies]' "$2" \
        >"$work/$1/Cargo.toml"
    cp Cargo.lock "$work/$1"
    cat >"$work/$1/src/main.rs" <<END
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut filter = $3;
    for key in std::env::args() {
        $4;
        println!("{} {}", filter.contains(&key), filter.remove(&key));
    }
    Ok(())
}
END
    cargo fetch --quiet --manifest-path "$work/$1/Cargo.toml"
}

# build NAME: notes the CPU seconds of a clean build, and the bytes of the stripped program.
build() (
    cd "$work/$1"
    rm -rf target
    TIMEFORMAT='%U %S'
    { time CARGO_TARGET_DIR=target cargo build --quiet --release --offline 2>&3; } 3>&2 2>>seconds
    strip target/release/small
    stat -c %s target/release/small >bytes
)

names=(none qfilter {before,after}-{Rsqf,BlockedRsqf})
rm -f "$work"/*/seconds
program none '' '' ''
cat >"$work/none/src/main.rs" <<'END'
fn main() {
    for key in std::env::args() {
        println!("{} {}", key.is_empty(), key.is_ascii());
    }
}
END
program qfilter 'qfilter = "0.3"' 'qfilter::Filter::new(1_000, 0.01)?' 'filter.insert_duplicated(&key)?'
for type in Rsqf BlockedRsqf; do
    program "before-$type" "rsqf.path = '$work/$commit/rsqf'" "rsqf::$type::new(1_000, 0.01)?" 'filter.insert(&key)?'
    program "after-$type" "rsqf.path = '$PWD/rsqf'" "rsqf::$type::new(1_000, 0.01)?" 'filter.insert(&key)?'
done
for ((round = 0; round < ${ROUNDS:-3}; round++)); do
    for name in "${names[@]}"; do build "$name"; done
done

seconds() { awk '{ print $1 + $2 }' "$work/$1/seconds" | sort -n | head -n 1; }
added() { echo $(($(<"$work/$1/bytes") - $(<"$work/none/bytes"))); }
row() { awk -v name="$1" -v unit="$2" "BEGIN { printf \"| %s | %.1f | %.1f | %.2f | %.1f |\n\", name, $3 / unit, $4 / unit, $4 / $3, $5 / unit }"; }

echo "| What | $commit | Working tree | Ratio | qfilter |"
echo "|---|--:|--:|--:|--:|"
for type in Rsqf BlockedRsqf; do
    row "\`$type\`: CPU seconds to build" 1 "$(seconds "before-$type")" "$(seconds "after-$type")" "$(seconds qfilter)"
    row "\`$type\`: KB added to the stripped program" 1000 "$(added "before-$type")" "$(added "after-$type")" "$(added qfilter)"
done
crates() { cargo tree --offline --manifest-path "$work/$1/Cargo.toml" -e normal,build --prefix none --no-dedupe | sort -u | tail -n +2 | wc -l; }
row "Crates built, its own included" 1 "$(crates before-Rsqf)" "$(crates after-Rsqf)" "$(crates qfilter)"
