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
            folder.run(&format!("{command} a b c -o out"));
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
    Folder::new()
        .refuses(&format!("intersect -o out{}", " a".repeat(60_001)), "at most 60000 tables");
}

#[test]
fn a_result_may_be_empty_or_replace_its_input() {
    let folder = Folder::new();
    folder.count("a", "-k 3", &["AAAAC".into()]);
    folder.run("subtract a a -o none");
    assert_eq!(folder.run("stats none"), "distinct 0\ntotal 0\nmax 0\nunique 0\n");
    folder.write("b", folder.read("a"));
    folder.run("merge none a b -o a");
    assert_eq!(folder.run("query a TTT aac"), "AAA 4\nAAC 2\n");
    folder.run("index -o index none a");
    assert_eq!(folder.run("search index a.fa"), "s0\ta\t3\t3\n");
}

#[test]
fn a_count_that_would_overflow_is_refused() {
    let folder = Folder::new();
    folder.count("a", "-k 3", &["AAA".into()]);
    let names = Vec::from_iter((0..128).map(|copy| copy.to_string()));
    for _ in 0..9 {
        names.iter().for_each(|name| folder.write(name, folder.read("a")));
        folder.run(&format!("merge -o a {}", names.join(" ")));
    }
    folder.write("b", folder.read("a"));
    folder.refuses("merge a b -o a", "a count would pass");
    assert_eq!(folder.run("dump a"), format!("AAA {}\n", 1u64 << 63));
}

#[test]
fn tables_that_do_not_match_are_refused_by_name() {
    let (folder, genome) = (Folder::new(), [genome(1, 100)]);
    folder.count("a", "-k 41", &genome);
    for (options, shape) in [
        ("-k 21", "k = 21, canonical"),
        ("-k 41 --stranded", "k = 41, stranded, at a rate of 2.3e-10"),
        ("-k 41 --rate 0.001", "k = 41, canonical, at a rate of 9.8e-4"),
    ] {
        folder.count("b", options, &genome);
        for command in
            ["merge -o out", "intersect -o out", "subtract -o out", "index -o out", "compare"]
        {
            let reason = format!("b ({shape}) does not match a (k = 41, canonical");
            folder.refuses(&format!("{command} a b"), &reason);
        }
    }
    assert!(!folder.path("out").exists());
}

/// At a rate of 0.5 a key has 33 bits, so cutting makes a few of these k-mers one.
#[test]
fn tables_of_unlike_rates_give_what_the_coarser_rate_would() {
    let (folder, genome) = (Folder::new(), genome(1, 400_000));
    for (name, part) in [("a", 0..300_000), ("b", 200_000..400_000), ("c", 0..100)] {
        folder.count(name, "-k 41", &[genome[part].into()]);
        folder.run(&format!("count -k 41 --rate 0.5 -o {name}.coarse {name}.fa"));
    }
    assert!(folder.run("info a").contains("distinct\t299960\n"));
    assert!(!folder.run("info a.coarse").contains("distinct\t299960\n"), "no keys became one");
    folder.refuses("merge a b.coarse -o out", "add --rate 5.3e-1");
    folder.refuses("merge a b.coarse -o out --rate 0.4", "add --rate");
    for command in ["merge", "intersect", "subtract", "subtract --counts", "index"] {
        let run = |tables: &str| {
            let line = format!("{command} {tables} -o -");
            let output = folder.output(&line);
            assert!(output.status.success(), "{line}");
            assert_eq!(text(output.stderr).contains("counted by hash"), command.starts_with("sub"));
            output.stdout
        };
        let expected = run("a.coarse b.coarse");
        assert!(
            run("a b.coarse --rate 0.5") == expected && run("a.coarse b --rate 0.6") == expected
        );
    }
    folder.run("index a b -o fine");
    folder.run("index fine c.coarse --rate 0.5 -o cut");
    folder.run("index a.coarse b.coarse c.coarse -o coarse");
    assert!(folder.read("cut") == folder.read("coarse"));
}

#[test]
fn comparisons_equal_a_plain_count() {
    let (folder, genome) = (Folder::new(), genome(1, 2000));
    // Most k-mers are in many of them, and some in few.
    let mut samples =
        Vec::from_iter((0..12).map(|seed| reads(seed, &genome, 4 + 6 * seed as usize, 100)));
    samples.extend([samples[3].clone(), vec![crate::support::genome(2, 100)]]);
    let mut line = "compare".to_string();
    for (number, reads) in samples.iter().enumerate() {
        folder.count(&number.to_string(), "-k 21", reads);
        line += &format!(" {number}");
    }
    let (counts, output) =
        (Vec::from_iter(samples.iter().map(|it| count(it, 21, true))), folder.run(&line));
    let mut rows = output.lines();
    let header =
        "a b distinct_a distinct_b shared jaccard containment_a containment_b mash_distance";
    assert_eq!(rows.next().unwrap(), header.replace(' ', "\t"));
    for (i, j) in (0..14).flat_map(|i| (i + 1..14).map(move |j| (i, j))) {
        let both = counts[i].keys().filter(|&kmer| counts[j].contains_key(kmer)).count();
        let whole = [i, j, counts[i].len(), counts[j].len(), both].map(|number| number as f64);
        let [_, _, a, b, both] = whole;
        let jaccard = both / (a + b - both);
        let distance = (-(2.0 * jaccard / (1.0 + jaccard)).ln() / 21.0).min(1.0);
        let row =
            Vec::from_iter(rows.next().unwrap().split('\t').map(|it| it.parse::<f64>().unwrap()));
        assert_eq!((&row[..5], row.len()), (&whole[..], 9));
        for (found, expected) in row[5..].iter().zip([jaccard, both / a, both / b, distance]) {
            assert!(
                (found - expected).abs() <= expected * 1e-5,
                "{i} {j}: {found}, not {expected}"
            );
        }
    }
    assert_eq!(rows.next(), None);
    folder.run("subtract 0 0 -o none");
    assert!(folder.run("compare none none").ends_with("none\tnone\t0\t0\t0\t0\t0\t0\t1\n"));
    folder.refuses("compare 0", "two tables or more");
}
