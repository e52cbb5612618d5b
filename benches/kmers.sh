#!/usr/bin/env bash
# Time and peak memory of the kmers example: against jellyfish on a read set, and on generated
# reads with one and ten times as many distinct k-mers. Run it on a quiet machine.
#
# It prints Markdown. Needs Debian's gasic-examples, jellyfish, hyperfine, time and python3.
set -euo pipefail
cd "$(dirname "$0")/.."

reads=/usr/share/doc/gasic/examples/reads/SRR059298_subset.fastq.gz
for needed in jellyfish hyperfine python3 /usr/bin/time; do
    command -v "$needed" >/dev/null || { echo "$needed is not installed" >&2 && exit 1; }
done
[[ -f $reads ]] || { echo "$reads is missing: install gasic-examples" >&2 && exit 1; }

# With --build, it stops once all is ready to run.
cargo build --release -p cqf --example kmers
[[ ${1:-} != --build ]] || exit 0
PATH=$(realpath "${CARGO_TARGET_DIR:-target}")/release/examples:$PATH
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# generate READS: random reads of 120 bases, each with a hundred 21-mers, nearly all distinct.
generate() {
    python3 - "$1" <<'PYTHON'
import random, sys
random.seed(1)
for _ in range(int(sys.argv[1])):
    sys.stdout.buffer.write(b">r\n" + random.randbytes(120).translate(b"ACGT" * 64) + b"\n")
PYTHON
}

# row COMMAND: its time, and its peak of resident memory.
row() {
    local words
    read -ra words <<<"$1"
    # This run also warms the file cache.
    /usr/bin/time -f %M -o peak "${words[@]}" >/dev/null
    hyperfine --shell none --style none --runs "${RUNS:-5}" --export-csv times "$1"
    awk -F, -v peak="$(<peak)" \
        'NR == 2 { printf "| `%s` | %.2f ± %.2f | %.1f |\n", $1, $2, $3, peak / 1024 }' times
}

gzip -dc "$reads" >reads.fq
generate 10000 >1x.fa
generate 100000 >10x.fa

echo "Whole processes: the mean of ${RUNS:-5} runs, ± their standard deviation. $(jellyfish --version)."
echo "reads.fq is $(basename "$reads"), from Debian's gasic-examples. The others are random reads."
printf '\n%s\n%s\n' '| Command | Seconds | Peak MiB |' '|---|--:|--:|'
row "kmers -k 21 reads.fq"
row "jellyfish count -C -m 21 -s 2M -t 1 reads.fq"
row "kmers -k 21 1x.fa"
row "kmers -k 21 10x.fa"
echo
for file in 1x.fa 10x.fa; do
    echo "- $file: $(kmers -k 21 "$file" | grep distinct | tr -s ' \t' ' ')"
done
