#!/usr/bin/env bash
# Time and peak memory of the kmers example: against jellyfish on a read set, and on generated
# reads with one and ten times as many distinct k-mers. Run it on a quiet machine.
#
# Needs Debian's gasic-examples, jellyfish, hyperfine, time and python3.
set -euo pipefail
cd "$(dirname "$0")/.."

reads=/usr/share/doc/gasic/examples/reads/SRR059298_subset.fastq.gz
for needed in jellyfish hyperfine python3 /usr/bin/time; do
    command -v "$needed" >/dev/null || { echo "$needed is not installed" >&2 && exit 1; }
done
[[ -f $reads ]] || { echo "$reads is missing: install gasic-examples" >&2 && exit 1; }

cargo build --release -p cqf --example kmers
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

# compare COMMAND...: the times, and then each one's peak of resident memory.
compare() {
    local command words
    hyperfine --shell none --warmup 1 --runs "${RUNS:-10}" "$@"
    for command; do
        read -ra words <<<"$command"
        /usr/bin/time -f "  %M KiB at the peak: $command" -o peak "${words[@]}" >/dev/null
        cat peak
    done
    echo
}

gzip -dc "$reads" >reads.fq
generate 10000 >1x.fa
generate 100000 >10x.fa

lscpu | grep -E '^(Model name|CPU\(s\)):'
compare "kmers -k 21 reads.fq" "jellyfish count -C -m 21 -s 2M -t 1 reads.fq"
for file in 1x.fa 10x.fa; do
    echo "$file: $(kmers -k 21 "$file" | grep distinct)"
done
compare "kmers -k 21 1x.fa" "kmers -k 21 10x.fa"
