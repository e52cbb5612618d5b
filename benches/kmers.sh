#!/usr/bin/env bash
# benches/kmers.sh [PART...]: times the kmers command beside KMC and jellyfish, and checks that their
# answers agree. The parts are kmc, large, filter, jellyfish, inputs and samples. Run it on a quiet
# machine. All take about twenty minutes, 3 GB of memory and 14 GB in the temporary folder.
#
# It prints Markdown. Needs Debian's bowtie-examples, jellyfish, kmc, time and python3.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "$0")/.."
export LC_ALL=C

genome=/usr/share/doc/bowtie/examples/genomes/NC_008253.fna.gz
runs=${RUNS:-3}
(($#)) || set -- kmc large filter jellyfish inputs samples

fail() {
    echo "$*" >&2
    exit 1
}

for needed in jellyfish kmc kmc_tools python3 /usr/bin/time; do
    command -v "$needed" >/dev/null || fail "$needed is not installed"
done
for part; do
    [[ $part =~ ^(kmc|large|filter|jellyfish|inputs|samples|--build)$ ]] || fail "there is no part '$part'"
done
[[ -f $genome ]] || fail "$genome is missing: install bowtie-examples"

# With --build, it stops once all is ready to run.
cargo build --release -p kmers
[[ $1 != --build ]] || exit 0
PATH=$(realpath "${CARGO_TARGET_DIR:-target}")/release:$PATH
root=$PWD folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
gzip -dc "$genome" >genome.fa
python3 "$root/benches/kmers_inputs.py"

# table TITLE RUNS COMMAND...: the commands' times and peaks of resident memory. They take turns, so
# that a change in the machine's speed falls on all alike.
table() {
    local commands=("${@:3}") run i start
    rm -f times.*
    for ((run = 0; run < $2; run++)); do
        for i in "${!commands[@]}"; do
            # No command should wait for the disk to take what the one before it wrote.
            sync -f .
            start=$EPOCHREALTIME
            /usr/bin/time -f %M -o peak bash -ec "${commands[i]}" >/dev/null 2>log || fail "${commands[i]}: $(<log)"
            awk -v start="$start" -v end="$EPOCHREALTIME" '{ print end - start, $1 / 1024 }' peak >>"times.$i"
        done
    done
    printf '\n## %s\n\n%s\n%s\n' "$1" '| Command | Seconds | Range | Peak MiB |' '|---|--:|--:|--:|'
    for i in "${!commands[@]}"; do
        sort -g "times.$i" | awk -v command="${commands[i]}" '{ time[NR] = $1; if ($2 > peak) peak = $2 }
            END { range = NR > 1 ? sprintf("%.3g to %.3g", time[1], time[NR]) : "one run"
                printf "| `%s` | %.3g | %s | %.0f |\n", command, time[int((NR + 1) / 2)], range, peak }'
    done
    echo
}

# same WHAT FILE FILE
same() {
    [[ -s $2 ]] || fail "$1: there is no result"
    cmp "$2" "$3" >&2 || fail "$1: the results differ"
    echo "- Equal: $1."
}

# like_kmc NAME: compares the histograms of NAME.kmers and KMC's NAME.
like_kmc() {
    kmc_tools -hp transform "$1" histogram histogram -ci1 -cx10000
    awk '$2 > 0 { print $1, $2 }' histogram >theirs
    kmers histo "$1.kmers" >ours
    same "the histograms of $1.kmers and KMC's $1" ours theirs
}

describe() {
    echo "- $1: $(kmers stats "$1" | paste -sd, | sed 's/,/, /g'); $(wc -c <"$1") bytes."
}

part_kmc() {
    table "Counting, beside KMC" "$runs" \
        'kmers count -k 31 -t 1 -o reads.kmers reads.fq' 'kmc -k31 -ci1 -cs65535 -t1 reads.fq reads .' \
        'kmers count -k 31 -t 2 -o reads.kmers reads.fq' 'kmc -k31 -ci1 -cs65535 -t2 reads.fq reads .'
    describe reads.kmers
    echo "- KMC's reads: $(cat reads.kmc_* | wc -c) bytes."
    like_kmc reads

    kmers count -k 31 -o genome.kmers genome.fa
    kmc -k31 -ci1 -cs65535 -fm genome.fa genome . &>/dev/null
    table "Combining" $((3 * runs)) \
        'kmers merge reads.kmers genome.kmers -o sum.kmers' 'kmc_tools simple reads genome union sum' \
        'kmers intersect reads.kmers genome.kmers -o both.kmers' 'kmc_tools simple reads genome intersect both' \
        'kmers subtract reads.kmers genome.kmers -o rest.kmers' 'kmc_tools simple reads genome kmers_subtract rest'
    for name in sum both rest; do
        like_kmc "$name"
    done
    rm sum.* both.* rest.*
}

# temporary COMMAND...: the most bytes that the command has in files with no name, looking ten times a second.
temporary() {
    local most=0 now
    "$@" &
    while kill -0 $! 2>/dev/null; do
        now=$(find "/proc/$!/fd" -lname '*(deleted)' -exec stat -Lc %s {} + 2>/dev/null | sort -n | tail -n 1) || true
        most=$((now > most ? now : most))
        sleep 0.1
    done
    wait $!
    echo "- \`$*\`: $most temporary bytes at most."
}

part_large() {
    python3 "$root/benches/kmers_inputs.py" large
    table "More k-mers than the memory holds" "$runs" \
        'kmers count -k 31 -t 2 --memory 512M -o spilled.kmers large.fq' \
        'kmc -k31 -ci1 -cs65535 -t2 -m2 large.fq large . >kmc.log' 'kmers count -k 31 -t 2 -o large.kmers large.fq' \
        'kmers count -k 31 -t 2 --memory 96M -o 30M.kmers 30M.fa'
    echo "- large.fq is ten million such reads of a random genome of 50 million bases. 30M.fa is one line of that."
    describe large.kmers
    describe 30M.kmers
    same "the tables with and without a limit" spilled.kmers large.kmers
    like_kmc large
    temporary kmers count -k 31 -t 2 --memory 512M -o spilled.kmers large.fq
    temporary kmers count -k 31 -t 2 --memory 96M -o 30M.kmers 30M.fa
    echo "- KMC: $(grep -o 'Tmp size.*' kmc.log | tr -s ' ')."
    rm large.* spilled.*
}

part_filter() {
    local name
    head -n 700 genome.fa >phage.fa
    for name in phage genome; do
        kmers count -k 31 -o "$name.kmers" "$name.fa"
        kmc -k31 -ci1 -fm "$name.fa" "$name" . &>/dev/null
        table "Filtering the reads by $name.fa" 1 \
            "kmers filter -t 2 $name.kmers reads.fq -fo ours.fq" "kmc_tools -t2 filter $name reads.fq -ci1 theirs.fq"
        paste - - - - <ours.fq | sort >ours
        paste - - - - <theirs.fq | sort >theirs
        same "the $(wc -l <ours) reads that each kept" ours theirs
    done
    echo "- phage.fa is the genome's first 49,000 bases, which is the size of phage lambda."
}

part_jellyfish() {
    table "Counting, beside jellyfish" 1 \
        'kmers count -k 31 -t 1 -o reads.kmers reads.fq' 'jellyfish count -C -m 31 -s 30M -t 1 -o reads.jf reads.fq' \
        'kmers count -k 31 -t 2 -o reads.kmers reads.fq' 'jellyfish count -C -m 31 -s 30M -t 2 -o reads.jf reads.fq'
    echo "- reads.jf: $(wc -c <reads.jf) bytes."
    kmers histo reads.kmers >ours
    jellyfish histo reads.jf >theirs
    same "the histograms of reads.kmers and reads.jf" ours theirs

    table "Querying" "$runs" 'kmers query reads.kmers -s genome.fa' 'jellyfish query reads.jf -s genome.fa'
    kmers query reads.kmers -s genome.fa >ours
    jellyfish query reads.jf -s genome.fa >theirs
    same "the two outputs" ours theirs
}

part_inputs() {
    gzip -1k reads.fq
    table "Compressed reads, long k-mers, and more threads" 1 \
        'kmers count -k 31 -t 2 -o gz.kmers reads.fq.gz' 'kmc -k31 -ci1 -cs65535 -t2 reads.fq.gz gz .' \
        'kmers count -k 63 -t 2 -o long.kmers reads.fq' 'kmc -k63 -ci1 -cs65535 -t2 reads.fq long .' \
        'kmers count -k 31 -t 8 -o reads.kmers reads.fq'
    like_kmc gz
    describe long.kmers
    rm gz.* long.*

    table "Ten times as many random k-mers" "$runs" \
        'kmers count -k 31 -t 1 -o 10M.kmers 10M.fa' 'kmers count -k 31 -t 1 -o 100M.kmers 100M.fa'
    describe 10M.kmers
    describe 100M.kmers

    head -n 2000 10M.fa | kmers count -k 21 -o 1M.kmers -
    kmers dump 1M.kmers | cut -d ' ' -f 1 >dumped
    awk '{ print ">" NR; print }' dumped >dumped.fa
    shuf --random-source=reads.fq.gz dumped | awk '{ print ">" NR; print }' >shuffled.fa
    table "A million k-mers, in the order of a dump" "$runs" \
        'kmers count -k 21 -t 1 -o dumped.kmers dumped.fa' 'kmers count -k 21 -t 1 -o shuffled.kmers shuffled.fa'
    same "the two tables" dumped.kmers shuffled.kmers
}

part_samples() {
    for file in sample*.fa; do
        kmers count -k 31 -o "${file%.fa}.kmers" "$file"
    done
    # shellcheck disable=SC2016 # The inner shell expands it.
    table "200 samples" "$runs" 'kmers index -o all.index sample*.kmers' 'kmers search all.index asked.fa' \
        'kmers compare sample*.kmers' \
        'for table in sample*.kmers; do kmers query $table -s asked.fa; done'
    echo "- A sample is 500,000 bases of the genome with 0.1% changed. asked.fa has 100 pieces of 1,030 bases."
    echo "- The index: $(wc -c <all.index) bytes. The tables: $(cat sample*.kmers | wc -c) bytes."
    for file in sample*.kmers; do
        kmers query "$file" -s asked.fa | awk -v sample="${file%.kmers}" -v OFS='\t' \
            '{ found += $2 > 0 } NR % 1000 == 0 { if (found >= 800) print NR / 1000, sample, found, 1000; found = 0 }'
    done | sort >theirs
    kmers search all.index asked.fa | sort >ours
    same "the output of search, and a tally of each table's answers" ours theirs
}

echo "Whole processes, saving included: the median of $runs runs. $(jellyfish --version), $(kmc | grep -om1 'KMC) ver. [0-9.]*' | tr -d ')')."
echo "genome.fa is *E. coli* 536. reads.fq is 150-base reads of it at 30×, with 0.5% of the bases wrong."

for part; do
    "part_$part"
done
