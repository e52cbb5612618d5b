//! Stored tables and indexes: old ones, and damaged ones.

use crate::support::*;
use xxhash_rust::xxh3::xxh3_64;

const GOLDEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/golden");

/// The golden tables count this at k = 5 and 33. The index has the first as `whole`, and as `part`
/// TACACCATGCCCCC and AAAAAAAA.
const SEQUENCE: &str = "GATTACAGATTACAGATTACAGATTACAGATTACAGATTACACCATGCCCCCCCCCC";

fn with_golden_files() -> Folder {
    let folder = Folder::new();
    for name in ["table", "hashed", "index"] {
        folder.write(name, std::fs::read(format!("{GOLDEN}/kmers-{name}-v1.bin")).unwrap());
    }
    folder.write("s.fa", fasta(&[SEQUENCE.into()]));
    folder
}

#[test]
fn golden_files_keep_their_meaning() {
    let (folder, sequence) = (with_golden_files(), [SEQUENCE.to_string()]);
    assert_eq!(folder.dump("table"), count(&sequence, 5, true));
    let long: Counts = pairs(&folder.run("query hashed -s s.fa")).into_iter().collect();
    assert_eq!(long, count(&sequence, 33, true));
    assert_eq!(folder.run("search index s.fa --theta 0"), "s0\twhole\t53\t53\ns0\tpart\t15\t53\n");
}

#[test]
fn golden_files_combine_with_new_ones() {
    let folder = with_golden_files();
    for (old, k, rate) in [("table", 5, ""), ("hashed", 33, " --rate 1e-6")] {
        folder.run(&format!("count -k {k} -o new{k} s.fa"));
        folder.run(&format!("merge {old} new{k} -o sum{rate}"));
        let sums: Counts = pairs(&folder.run("query sum -s s.fa")).into_iter().collect();
        assert_eq!(sums, count(&[SEQUENCE.into(), SEQUENCE.into()], k, true));
    }
    folder.refuses("merge hashed new33 -o sum", "add --rate 1.0e-6");
    folder.run("index index new5 -o index");
    let found = "s0\twhole\t53\t53\ns0\tpart\t15\t53\ns0\tnew5\t53\t53\n";
    assert_eq!(folder.run("search index s.fa --theta 0"), found);
}

#[test]
fn info_describes_each_kind_of_file() {
    let folder = with_golden_files();
    let distinct = |sequences: &[&str], k| {
        count(&Vec::from_iter(sequences.iter().map(|&it| it.into())), k, true).len()
    };
    let all = distinct(&[SEQUENCE, "TACACCATGCCCCC", "AAAAAAAA"], 5);
    for (name, start, distinct, end) in [
        ("table", "table|k 5|strands canonical|rate 0", distinct(&[SEQUENCE], 5), "total 53"),
        (
            "hashed",
            "table|k 33|strands canonical|rate 9.5e-7",
            distinct(&[SEQUENCE], 33),
            "total 25",
        ),
        (
            "index",
            "index|k 5|strands canonical|rate 0",
            all,
            "sets 3|samples 2|sample whole|sample part",
        ),
    ] {
        let lines =
            format!("kind {start}|distinct {distinct}|bytes {}|{end}|", folder.read(name).len());
        assert_eq!(
            folder.run(&format!("info {name}")),
            lines.replace(' ', "\t").replace('|', "\n")
        );
    }
    folder.refuses("info s.fa", "not a table or an index");
}

#[test]
fn the_library_reads_a_table_as_the_manual_says() {
    let folder = with_golden_files();
    let (exact, hashed) = (folder.read("table"), folder.read("hashed"));
    assert_eq!(cqf::ExactCqfView::new(&exact[32..]).unwrap().count(0b01_01_01_01_01), 6);
    let kmer = SEQUENCE[..33].to_string().min(reverse_complement(&SEQUENCE[..33]));
    let key = xxh3_64(kmer.as_bytes()) >> (64 - 52);
    assert_eq!(cqf::ExactCqfView::new(&hashed[32..]).unwrap().count(key), 2);
}

#[test]
fn other_files_are_told_apart() {
    let folder = with_golden_files();
    folder.write("empty", "");
    folder.refuses("stats s.fa", "s.fa: not a table");
    folder.refuses("stats empty", "empty: not a table");
    folder.refuses("stats .", ".: not a regular file");
    folder.refuses("stats index", "index: an index from `kmers index`, and not a table");
    folder.refuses("search table s.fa", "table: a table from `kmers count`, and not an index");
}

/// Each kind of file, and the commands that read it.
const READERS: [(&str, &[&str]); 2] = [
    (
        "table",
        &[
            "dump bad",
            "query bad -s s.fa",
            "merge table bad -o out",
            "index table bad -o all",
            "compare table bad",
            "filter bad s.fa",
        ],
    ),
    ("index", &["search bad s.fa --theta 0", "index bad table -o all", "info bad"]),
];

#[test]
fn any_changed_byte_or_cut_is_refused() {
    let folder = with_golden_files();
    for (name, lines) in READERS {
        let file = folder.read(name);
        for at in (0..32).chain((32..file.len()).step_by(7)) {
            let mut changed = file.clone();
            changed[at] ^= 1 << (at % 8);
            for bad in [&changed, &file[..at]] {
                folder.write("bad", bad);
                folder.refuses(lines[at % lines.len()], "kmers: bad: ");
            }
        }
    }
}

/// Makes both checksums right again, for a file whose first part has `start_len` bytes.
fn reseal(file: &mut [u8], start_len: usize) {
    let (start, filter) = file.split_at_mut(start_len);
    for part in [start, filter] {
        let (covered, sum) = part.split_last_chunk_mut().unwrap();
        *sum = xxh3_64(covered).to_le_bytes();
    }
}

#[test]
#[ignore = "slow: runs the binary thousands of times"]
fn forged_files_cause_no_panic() {
    let (folder, mut random) = (with_golden_files(), fastrand::Rng::with_seed(1));
    let mut accepted = 0;
    for (name, lines) in READERS.into_iter().cycle().take(1500) {
        let mut file = folder.read(name);
        let start_len = 32 + usize::from(file[16]);
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..file.len());
            file[at] = if random.bool() { random.u8(..) } else { file[at] ^ 1 << random.u8(..8) };
        }
        reseal(&mut file, start_len);
        folder.write("bad", &file);
        for line in lines {
            let status = folder.output(line).status;
            assert!(matches!(status.code(), Some(0 | 1)), "{line}: {status}: {file:?}");
            accepted += usize::from(status.success());
        }
    }
    assert!(accepted > 100, "the checksums stopped the damage");
}
