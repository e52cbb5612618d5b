//! `merge`, `intersect` and `subtract`.

use crate::support::*;

/// Each command, and the count that it makes of those in three tables.
type Rule = (&'static str, fn([u64; 3]) -> u64);
const RULES: [Rule; 4] = [
    ("merge", |[a, b, c]| a + b + c),
    ("intersect", |[a, b, c]| a.min(b).min(c)),
    ("subtract", |[a, b, c]| if b + c == 0 { a } else { 0 }),
    ("subtract --counts", |[a, b, c]| a.saturating_sub(b + c)),
];

#[test]
fn operations_follow_their_rules() {
    let (folder, genome) = (Folder::new(), genome(1, 3000));
    let samples = [(1, 150), (2, 30), (3, 30)].map(|(seed, n)| reads(seed, &genome, n, 100));
    for k in [6, 31, 45] {
        for (name, reads) in ["a", "b", "c"].iter().zip(&samples) {
            folder.count(name, &format!("-k {k}"), reads);
        }
        let counts = samples.each_ref().map(|reads| count(reads, k, true));
        let all: Vec<String> = count(&samples.concat(), k, true).into_keys().collect();
        folder.write("all.fa", fasta(&all));
        for (command, rule) in RULES {
            let line = format!("{command} a b c -o out");
            match k > 32 && command.starts_with("subtract") {
                true => folder.warns(&line, "counted by hash"),
                false => folder.run(&line),
            };
            let of = |kmer| rule(counts.each_ref().map(|it| it.get(kmer).copied().unwrap_or(0)));
            let expected: Vec<_> = all.iter().map(|kmer| (kmer.clone(), of(kmer))).collect();
            assert!(pairs(&folder.run("query out -s all.fa")) == expected, "{command}, k = {k}");
            let distinct = expected.iter().filter(|pair| pair.1 > 0).count();
            assert!(distinct > 0 && distinct <= all.len());
            assert!(folder.run("stats out").starts_with(&format!("distinct {distinct}\n")));
        }
    }
}

/// The tables are large enough to fill pages, and one count outgrows the bits that a page has for it.
#[test]
fn a_merge_is_the_table_of_all_the_files() {
    let folder = Folder::new();
    folder.count("a", "-k 25", &[genome(1, 300_000), "A".repeat(400)]);
    folder.count("b", "-k 25", &[genome(2, 300_000), genome(1, 1000), "T".repeat(400)]);
    folder.run("count -k 25 -o both a.fa b.fa");
    folder.run("merge a b -o sum");
    assert!(folder.read("sum") == folder.read("both"));
    folder.run("subtract --counts sum b -o rest");
    assert!(folder.read("rest") == folder.read("a"));
}

#[test]
#[cfg(target_os = "linux")] // Others take fewer arguments.
fn too_many_tables_are_refused() {
    Folder::new().refuses(&format!("merge -o out{}", " a".repeat(60_001)), "at most 60000 tables");
}

#[test]
fn a_result_may_be_empty_or_replace_its_input() {
    let folder = Folder::new();
    folder.count("a", "-k 3", &["AAAAC".into()]);
    folder.run("subtract a a -o none");
    assert_eq!(folder.run("stats none"), "distinct 0\ntotal 0\nmax 0\nunique 0\n");
    folder.run("merge none a a -o a");
    assert_eq!(folder.run("query a TTT aac"), "AAA 4\nAAC 2\n");
    folder.run("index -o index none a");
    assert_eq!(folder.run("search index a.fa"), "s0\ta\t3\t3\n");
}

#[test]
fn a_count_that_would_overflow_is_refused() {
    let folder = Folder::new();
    folder.count("a", "-k 3", &["AAA".into()]);
    for _ in 0..9 {
        folder.run(&format!("merge -o a{}", " a".repeat(128)));
    }
    folder.refuses("merge a a -o a", "count");
    assert_eq!(folder.run("dump a"), format!("AAA {}\n", 1u64 << 63));
}

#[test]
fn tables_that_do_not_match_are_refused_by_name() {
    let (folder, genome) = (Folder::new(), [genome(1, 100)]);
    folder.count("a", "-k 41", &genome);
    for (options, shape) in [
        ("-k 21", "k = 21, canonical"),
        ("-k 41 --stranded", "k = 41, stranded, at a rate of 9.5e-7"),
        ("-k 41 --rate 0.001", "k = 41, canonical, at a rate of 9.8e-4"),
    ] {
        folder.count("b", options, &genome);
        for command in ["merge", "intersect", "subtract", "index"] {
            let reason = format!("b ({shape}) does not match a (k = 41, canonical");
            folder.refuses(&format!("{command} a b -o out"), &reason);
        }
    }
    assert!(!folder.path("out").exists());
}
