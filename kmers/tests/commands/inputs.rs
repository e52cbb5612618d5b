//! Sequence files as people save them.

use crate::support::*;
use std::io::Write;

fn gzip(text: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

/// A block, but for its length, which only a reader that seeks needs.
fn bgzf(text: &[u8]) -> Vec<u8> {
    let mut encoder =
        flate2::GzBuilder::new().extra(*b"BC\x02\0\0\0").write(Vec::new(), Default::default());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

fn bzip2(text: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
fn counts_as(folder: &Folder, file: &[u8], sequences: &[&str]) {
    folder.write("in", file);
    folder.run("count -k 3 -t 1 -o t in");
    let sequences: Vec<String> = sequences.iter().map(|&sequence| sequence.into()).collect();
    assert_eq!(
        folder.dump("t"),
        count(&sequences, 3, true),
        "{:.200}",
        file.escape_ascii().to_string()
    );
}

#[test]
fn odd_records_count_as_plain_ones() {
    let folder = Folder::new();
    for file in [
        ">a\nGATTACA\n>b\n",
        ">a\nGATTACA\n>",
        ">\n>\n\nGATTACA\n>\n",
        "> a\nGAT TA\tCA \n",
        ">a\nGAUUACA\n",
        ">a\ngauuaca\n",
        "@r\nGATT\nACA\n+\n@III\nIII\n",
        "@r\nGATTAC\nA\n+r\n>IIIII\n@\n@e\n\n+\n\n@s\nA\n+\n>\n@t\nA\n+\n@",
        "@\nGATTACA\n+\nIIIIIII\n@\n\n+\n\n",
    ] {
        counts_as(&folder, file.as_bytes(), &["GATTACA"]);
    }
    counts_as(&folder, b">s\rGATT\rACA\r>t\nCCATG\n", &["GATTACA", "CCATG"]);
    counts_as(&folder, b">s\nGATTRACA-CCA*TG.\n", &["GATT", "ACA", "CCA"]);
}

#[test]
fn any_way_of_saving_a_file_gives_the_same_counts() {
    let folder = Folder::new();
    for [first, second] in [
        [">a b\nGATT\nACA\n", ">c\nCCATG\n"],
        ["@a b\nGATTACA\n+\nIIIIIII\n", "@c\nCCATG\n+\n@IIII\n"],
    ] {
        let clean = format!("{first}{second}");
        let halves = [first, second].map(str::as_bytes);
        for file in [
            format!("\u{feff}{first}\u{feff}{second}").into(),
            format!("\n \n{first} \t\n\n{second}\n\n").into(),
            clean.replace('\n', "\r\n").into(),
            clean.replace('\n', "\r").into(),
            clean.replace('\n', " \n").into(),
            clean.trim_end().into(),
            clean.to_lowercase().into(),
            halves.map(gzip).concat(),
            halves.map(bzip2).concat(),
            [halves[0], halves[1], b""].map(bgzf).concat(),
            [halves[0], b"", halves[1], b""].map(bgzf).concat(),
            [gzip(clean.as_bytes()), vec![0; 3]].concat(),
            [gzip(halves[0]), vec![0; 100_000], gzip(halves[1]), vec![0; 512]].concat(),
        ] {
            counts_as(&folder, &file, &["GATTACA", "CCATG"]);
        }
    }
}

#[test]
fn lines_may_be_longer_than_any_buffer() {
    let (folder, genome) = (Folder::new(), genome(1, 140_000));
    let scores = "@".repeat(genome.len());
    counts_as(
        &folder,
        format!("@{genome}\r\n{genome}\r\n+\r\n{scores}\r\n").as_bytes(),
        &[&genome],
    );
}

#[test]
fn a_long_record_that_is_read_in_pieces_loses_no_kmer() {
    let (folder, genome) = (Folder::new(), genome(1, 900_000));
    let wrapped = |width| Vec::from_iter(genome.as_bytes().chunks(width)).join(&b"\r\n"[..]);
    let name = "x".repeat(500_000);
    for lines in [wrapped(60), wrapped(1 << 16), wrapped(1 << 20)] {
        let file = [format!(">{name}\n").as_bytes(), &lines, b"\n>b\nGATTACA"].concat();
        counts_as(&folder, &file, &[&genome, "GATTACA"]);
    }
    folder.write("bad", format!(">long\n{genome}>b\nACGT\n"));
    folder.refuses("count -k 3 -o t bad", "record long: '>' cannot");
}

#[test]
fn any_list_of_inputs_can_come_from_a_file() {
    let folder = Folder::new();
    folder.count("a", "-k 3", &["AAAC".into()]);
    folder.count("b", "-k 3", &["AAAG".into()]);
    folder.run("index -o index a b");
    for (command, names) in [
        ("count -k 3 -o -", "a.fa b.fa"),
        ("merge -o -", "a b"),
        ("intersect -o -", "a b"),
        ("subtract -o -", "a b"),
        ("index -o -", "a b"),
        ("compare", "a b"),
        ("search index", "a.fa b.fa"),
        ("filter a", "a.fa b.fa"),
        ("query a -s", "a.fa"),
        ("query a", "AAA AAG"),
    ] {
        folder.write("list", format!("\u{feff}{}", names.replace(' ', " \r\n\r\n")));
        let [listed, named] = ["@list", names].map(|it| folder.output(&format!("{command} {it}")));
        assert!(
            listed == named && listed.status.success() && !listed.stdout.is_empty(),
            "{command}"
        );
    }
    folder.write("@a", folder.read("a"));
    folder.run("merge @a b -o out");
    folder.write("list", "\n");
    folder.refuses("merge a @list -o out", "@list: the list is empty");
    folder.refuses("merge a @missing -o out", "@missing: ");
}

#[test]
fn empty_files_count_as_nothing_with_a_warning() {
    let folder = Folder::new();
    folder.write("a.fa", ">a\nGATTACA\n");
    for file in [vec![], b"\n".into(), gzip(b""), bzip2(b"")] {
        folder.write("empty", file);
        folder.warns("count -k 3 -o t empty a.fa", "warning: empty is empty");
        assert!(folder.run("stats t").contains("total 5\n"));
    }
    folder.warns("count -k 8 -o t a.fa", "no sequence has 8 bases in a row");
    assert_eq!(folder.run("dump t"), "");
}

#[test]
fn a_dash_is_standard_input() {
    let folder = Folder::new();
    folder.write("a.gz", gzip(b">a\nGATT\n"));
    let piped = |line| {
        let file = std::fs::File::open(folder.path("a.gz")).unwrap();
        text(folder.command(line).stdin(file).output().unwrap().stdout)
    };
    folder.write("b.gz", folder.read("a.gz"));
    piped("count -k 3 -o t - b.gz");
    assert_eq!(piped("query t -s -"), "ATC 2\nAAT 2\n");
}

/// `.ci/kmers` reads them, with the feature.
#[test]
#[cfg(not(feature = "xz-zstd"))]
fn xz_and_zstd_name_their_feature() {
    let folder = Folder::new();
    for magic in [b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd\0\0"] {
        folder.write("in", magic);
        folder.refuses("count -k 3 -o t in", "--features xz-zstd");
    }
}

#[test]
fn bad_files_are_refused_by_name() {
    let folder = Folder::new();
    let [gz, bz] = [gzip, bzip2].map(|compress| compress(b">a\nGATTACA\n"));
    for (file, reason) in [
        (&b"prose\n"[..], "cut short, or not FASTA or FASTQ"),
        (b"\xff\xfe>\0a\0\n\0", "cut short, or not FASTA or FASTQ"),
        (b"@r\nGATTACA\n", "cut short"),
        (b"@r\nGATTACA\n+\nIII", "cut short"),
        (b"@r\nGATTACA\n+\nIII\n@s\nGATTACA\n+\nIIIIIII\n", "cut short"),
        (b">a\nGATTACA>b\nACGT\n", "record a: '>' cannot be part"),
        (&gzip(b"BAM\x01\0\0\0\0"), "this looks like BAM"),
        (b"CRAM\x03\0", "this looks like CRAM"),
        (b"@HD\tVN:1.6\n@SQ\tSN:a\tLN:9\n", "this looks like SAM"),
        (b"r\t4\t*\t0\t0\t*\t*\t0\t0\tACGT\tIIII\n", "this looks like SAM"),
        (
            b">a\nACGT\n>p\nMKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQ*\n",
            "record p: this looks like protein",
        ),
        (b">p\nmalwmrllpl\n", "record p: this looks like protein"),
        (&bgzf(b">a\nGATTACA\n"), "cut short: this BGZF file lacks its end-of-file marker"),
        (&[bgzf(b">a\nGATTACA\n"), gz.clone()].concat(), "cut short: this BGZF file lacks"),
        (&gz[..3], "cut short"),
        (&gz[..12], "cut short"),
        (&gz[..gz.len() - 1], "cut short"),
        (&[&gz[..gz.len() - 8], &[0; 64]].concat(), "corrupt gzip"),
        (&[&gz[..], b"and then other things"].concat(), "invalid gzip header"),
        (&bz[..bz.len() - 3], "cut short"),
    ] {
        folder.write("bad", file);
        folder.refuses("count -k 3 -o t bad", &format!("kmers: bad: {reason}"));
    }
    folder.refuses("count -k 3 -o t bad missing", "kmers: missing: ");
    folder.refuses("count -k 3 -o t .", "kmers: .: ");
    assert!(!folder.path("t").exists());
}
