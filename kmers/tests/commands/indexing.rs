//! `index` and `search`.

use crate::support::*;

#[test]
fn search_equals_a_plain_count() {
    let (folder, genome) = (Folder::new(), genome(1, 600));
    let mut asked = reads(0, &genome, 8, 120);
    // Its k-mers repeat, and it is longer than a chunk.
    asked.push(genome.repeat(30));
    folder.write("asked.fa", fasta(&asked));
    for k in [15, 40] {
        let samples: Vec<_> = (1..=7).map(|seed| reads(seed, &genome, 12, 100)).collect();
        for (number, reads) in samples.iter().enumerate() {
            folder.count(&number.to_string(), &format!("-k {k}"), reads);
        }
        // Over 128 samples, and long stretches of like ones, take numbers of two bytes.
        let (source, mut line) =
            (|i: usize| if i < 140 { 0 } else { i % 7 }, "index -o index".to_string());
        for i in 0..160 {
            folder.write(&format!("x.{i}.kmers"), folder.read(&source(i).to_string()));
            line += &format!(" x.{i}.kmers");
        }
        folder.run(&line);

        let counts: Vec<_> = samples.iter().map(|reads| count(reads, k, true)).collect();
        let mut rows = Vec::new();
        for (s, sequence) in asked.chunks(1).enumerate() {
            let kmers = kmers(sequence, k, true);
            let found_in =
                |counts: &Counts| kmers.iter().filter(|&it| counts.contains_key(it)).count();
            let (found, all) =
                (counts.iter().map(found_in).collect::<Vec<_>>(), sequence[0].len() + 1 - k);
            for (i, found) in (0..160).map(|i| (i, found[source(i)])) {
                rows.push((found * 10 / all, format!("s{s}\tx.{i}\t{found}\t{all}\n")));
            }
        }
        for (option, tenths) in
            [(" --theta 0", 0), (" --theta 0.5", 5), ("", 8), (" --theta 1", 10)]
        {
            let expected: String =
                rows.iter().filter(|row| row.0 >= tenths).map(|row| &row.1[..]).collect();
            assert!(!expected.is_empty());
            assert!(
                folder.run(&format!("search index asked.fa{option}")) == expected,
                "{k}{option}"
            );
        }
    }
}

#[test]
fn a_share_of_just_theta_is_enough() {
    let folder = Folder::new();
    folder.count("a", "-k 3", &["AACCGG".into()]);
    folder.run("index -o index a");
    folder.write("q.fa", ">four-of-five\nAACCGGA\n>short\nAC\n>odd\x1bname\nAAC\n");
    let found = folder.warns("search index q.fa --theta 0.8", "shorter than 3 bases: 1");
    assert_eq!(found, "four-of-five\ta\t4\t5\nodd\\u{1b}name\ta\t1\t1\n");
    assert!(!folder.warns("search index q.fa --theta 0.81", "skipped").contains("four"));
    folder.refuses("search index q.fa --theta 80", "from 0 to 1");
}

#[test]
fn samples_need_names_of_their_own() {
    let folder = Folder::new();
    folder.count("a.old", "-k 3", &["AACCGG".into()]);
    folder.count("a.new", "-k 3", &["AACCGG".into()]);
    folder.refuses("index -o index a.old a.new", "a.old and a.new would both be the sample 'a'");
    folder.refuses("index -o a.old a.old", "will not be replaced");
}

#[test]
fn the_commonest_set_comes_first() {
    let (folder, genome) = (Folder::new(), genome(1, 1000));
    folder.count("a", "-k 21", &[genome[..120].into()]);
    folder.count("b", "-k 21", &[genome[30..].into()]);
    folder.run("index -o index a b");
    let file = folder.read("index");
    let own_len = usize::from(file[16]);
    // Only b, then both, then only a: each as the samples skipped and the samples taken.
    assert!(file[24..24 + own_len].ends_with(&[1, 1, 0, 2, 0, 1]));
    let mut uses = [0; 4];
    let filter = cqf::ExactCqfView::new(&file[32 + own_len..]).unwrap();
    filter.iter().for_each(|(_, set)| uses[set as usize] += 1);
    assert_eq!(uses, [0, 880, 70, 30]);
}

#[test]
fn a_share_is_of_all_the_places_in_a_sequence() {
    let (folder, genome) = (Folder::new(), genome(1, 31));
    folder.write("q.fa", format!(">q\n{genome}{}\n", "N".repeat(969)));
    folder.count("a", "-k 31", &[genome]);
    folder.run("index -o index a");
    assert_eq!(folder.run("search index q.fa"), "");
    assert_eq!(folder.run("search index q.fa --theta 0"), "q\ta\t1\t970\n");
}

#[test]
fn an_index_of_indexes_is_that_of_their_tables() {
    let (folder, genome) = (Folder::new(), genome(1, 600));
    for (seed, name) in (0..).zip(["a", "b", "c", "d", "e"]) {
        folder.count(name, "-k 15", &reads(seed, &genome, 6, 100));
    }
    for line in
        ["-o whole a b c d e", "-o bc b c", "-o grown a bc", "-o de d e", "-o grown grown de"]
    {
        folder.run(&format!("index {line}"));
    }
    assert!(folder.read("grown") == folder.read("whole"));
    folder.refuses("index -o bc bc c", "bc and c would both be the sample 'c'");
}
