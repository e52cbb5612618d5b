//! `count`, and the commands that read one table.

use crate::support::*;

#[test]
fn counts_are_exact_at_every_length_on_either_strand() {
    let (folder, mut reads) = (Folder::new(), reads(1, &genome(1, 2000), 200, 100));
    // One k-mer outgrows the bits for its count, and the sequence is longer than a chunk.
    reads.push("T".repeat(20_000));
    for k in [1, 2, 4, 5, 9, 21, 31, 32] {
        for (flag, canonical) in [("", true), (" --stranded", false)] {
            folder.count("t", &format!("-k {k}{flag}"), &reads);
            assert!(folder.dump("t") == count(&reads, k, canonical), "k = {k}{flag}");
        }
    }
}

/// At k = 8 every key turns up, the highest and the lowest too, in batch after batch.
#[test]
fn counts_survive_many_merges_on_any_number_of_threads() {
    let (folder, genome) = (Folder::new(), [genome(2, 100_000) + &"AC".repeat(300)]);
    folder.write("forty.fa", fasta(&genome).repeat(40));
    for k in [8, 32] {
        let mut expected = count(&genome, k, false);
        expected.values_mut().for_each(|count| *count *= 40);
        for threads in [1, 3] {
            folder.run(&format!("count -k {k} --stranded -t {threads} -o t{threads} forty.fa"));
        }
        assert!(folder.dump("t1") == expected && folder.read("t1") == folder.read("t3"), "k = {k}");
    }
}

#[test]
fn a_dump_counts_back_to_its_own_kmers() {
    let folder = Folder::new();
    folder.count("t", "-k 21", &[genome(3, 50_000)]);
    let dump = folder.run("dump t");
    folder.write(
        "back.fa",
        pairs(&dump).iter().map(|(kmer, _)| format!(">\n{kmer}\n")).collect::<String>(),
    );
    folder.run("count -k 21 -o back back.fa");
    assert!(folder.run("dump back") == dump);
}

#[test]
fn reports_keep_to_their_bounds() {
    let (folder, copies) = (Folder::new(), |kmer: &str, n| vec![kmer.to_string(); n]);
    let reads = [("AAC", 1), ("ACC", 1), ("AGC", 2), ("ATC", 10_001), ("CCC", 10_500)];
    let reads = reads.map(|(kmer, n)| copies(kmer, n)).concat();
    folder.count("t", "-k 3", &reads);
    assert_eq!(folder.run("stats t"), "distinct 5\ntotal 20505\nmax 10500\nunique 2\n");
    assert_eq!(folder.run("stats -L 2 -U 9 t"), "distinct 1\ntotal 2\nmax 2\nunique 0\n");
    assert_eq!(folder.run("histo t"), "1 2\n2 1\n10001 2\n");
    assert_eq!(folder.run("histo -L 2 -U 10001 t"), "2 1\n10001 1\n10002 1\n");
    assert_eq!(folder.run("histo -U 10200 t"), "1 2\n2 1\n10001 1\n10201 1\n");
    assert_eq!(folder.run("histo -U 1 t"), "1 2\n2 3\n");
    assert_eq!(folder.run("histo -L 3 -U 20000 t"), "10001 1\n10500 1\n");
    assert_eq!(folder.run("histo -L 10200 t"), "10200 1\n");
    assert_eq!(folder.run("dump -L 2 -U 2 t"), "AGC 2\n");
    folder.refuses("dump -L 3 -U 2 t", "-L is 3");
    for least in [2, 3, 10_002, 20_000] {
        folder.count("m", &format!("-k 3 --min-count {least}"), &reads);
        assert_eq!(folder.dump("m"), folder.dump(&format!("-L {least} t")));
    }
}

#[test]
fn queries_give_each_kmer_with_its_count() {
    let (folder, genome) = (Folder::new(), genome(4, 20_000));
    let reads = reads(4, &genome[..3000], 30, 1100);
    let asked =
        [format!("{}N{}", &genome[..2000], reverse_complement(&genome[2000..])), "AC".into()];
    folder.write("asked.fa", fasta(&asked).to_lowercase());
    for (k, canonical) in
        [(7, true), (32, false), (33, true), (64, false), (255, true), (1024, true)]
    {
        folder.count("t", &format!("-k {k}{}", if canonical { "" } else { " --stranded" }), &reads);
        let counts = count(&reads, k, canonical);
        let answer = |kmer: String| (kmer.clone(), counts.get(&kmer).copied().unwrap_or(0));
        let expected: Vec<_> = kmers(&asked, k, canonical).into_iter().map(answer).collect();
        assert!(pairs(&folder.run("query t -s asked.fa")) == expected, "k = {k}");
        let named = format!("query --unverified t {} {}", &genome[..k], &genome[1..=k]);
        assert_eq!(pairs(&folder.run(&named)), expected[..2]);
        assert!(folder.run("stats t").starts_with(&format!("distinct {}\n", counts.len())));
    }
    folder.refuses("query t ACGT", "'ACGT' has 4 bases, but t has k = 1024");
    folder.refuses("query t ACGN", "a letter other than");
    folder.refuses("dump t", "counted by hash");
}

#[test]
fn the_rate_sets_the_size_and_is_checked() {
    let (folder, genome) = (Folder::new(), [genome(5, 20_000)]);
    folder.count("loose", "-k 51 --rate 0.01", &genome);
    folder.count("tight", "-k 51 --rate 2.4e-10", &genome);
    // The header's key lengths: 32 bits, and those of the rate.
    assert_eq!([folder.read("loose")[12], folder.read("tight")[12]], [39, 64]);
    assert!(folder.read("loose").len() < folder.read("tight").len() * 6 / 10);
    for rate in ["0", "1", "NaN", "2e-10"] {
        folder.refuses(&format!("count -k 51 --rate {rate} -o t loose.fa"), "--rate is");
    }
    for k in [0, 1025] {
        folder.refuses(&format!("count -k {k} -o t loose.fa"), "1..=1024");
    }
}

#[test]
fn help_has_examples_and_there_is_a_version() {
    let folder = Folder::new();
    for name in
        "count stats histo dump query filter compare merge intersect subtract index search info"
            .split(' ')
    {
        assert!(folder.run(&format!("{name} --help")).contains(&format!("\n  kmers {name} ")));
    }
    assert!(folder.run("--help").contains("Examples:"));
    assert_eq!(folder.run("--version"), format!("kmers {}\n", env!("CARGO_PKG_VERSION")));
}
