//! `filter`.

use crate::support::*;
use std::io::Read;

fn records(reads: &[String], mate: usize) -> Vec<String> {
    let record = |(i, read): (usize, &String)| {
        format!("@r{i}/{mate} x\n{read}\n+\n{}\n", "I".repeat(read.len()))
    };
    reads.iter().enumerate().map(record).collect()
}

/// The files have several batches, so that threads must take turns.
#[test]
fn reads_and_pairs_are_those_that_a_plain_count_picks() {
    let (folder, genome) = (Folder::new(), genome(1, 3000));
    let mates = [1, 2].map(|seed| reads(seed, &genome, 12_000, 100));
    let texts = [0, 1].map(|mate| records(&mates[mate], mate + 1));
    folder.write("1.fq", texts[0].concat());
    folder.write("2.fq", texts[1].concat());
    folder.write(
        "both.fq",
        String::from_iter(texts[0].iter().zip(&texts[1]).map(|(a, b)| a.clone() + b)),
    );
    for (k, min_hits, threads) in [(21, 1, 1), (40, 30, 3)] {
        let bait = [genome[1000..1500].to_string()];
        folder.count("t", &format!("-k {k}"), &bait);
        let bait = count(&bait, k, true);
        let hits = |read: &[String]| {
            kmers(read, k, true).iter().filter(|&it| bait.contains_key(it)).count()
        };
        let matches = mates
            .each_ref()
            .map(|reads| Vec::from_iter(reads.chunks(1).map(|read| hits(read) >= min_hits)));
        for (option, drops) in [("", false), (" --drop", true)] {
            let line = format!("filter t --min-hits {min_hits} -t {threads}{option} 1.fq");
            let picked = |asked: &[usize], written: &[usize]| {
                let kept =
                    (0..12_000).filter(|&i| asked.iter().any(|&mate| matches[mate][i]) != drops);
                let text = kept
                    .flat_map(|i| Vec::from_iter(written.iter().map(|&mate| &texts[mate][i][..])));
                Some(String::from_iter(text)).filter(|text| !text.is_empty()).unwrap()
            };
            assert!(folder.run(&line) == picked(&[0], &[0]), "{line}");
            assert!(folder.run(&format!("{line} 2.fq")) == picked(&[0, 1], &[0, 1]), "{line}");
            let interleaved = line.replace("1.fq", "--interleaved both.fq");
            assert!(folder.run(&interleaved) == picked(&[0, 1], &[0, 1]), "{line}");
            folder.run(&format!("{line} 2.fq --force -o 1.gz -o 2.out"));
            let mut first = String::new();
            flate2::read::MultiGzDecoder::new(&folder.read("1.gz")[..])
                .read_to_string(&mut first)
                .unwrap();
            assert!(
                first == picked(&[0, 1], &[0])
                    && text(folder.read("2.out")) == picked(&[0, 1], &[1])
            );
        }
    }
}

#[test]
fn records_stay_whole() {
    let folder = Folder::new();
    folder.count("t", "-k 5", &["CCCCC".into()]);
    for clean in [
        &b"@a\tBC:Z:1  two \xff\ngattaNca\n+a again\n@IIII>II\n@empty\n\n+\n\n@b\nGAT\nTA\n+\nIIII\n@\n"[..],
        b">a b\tc\nGATT\nACA\n>empty\n>b\nRYK-M\n",
    ] {
        let with = |end: &[u8]| Vec::from_iter(clean.split(|&byte| byte == b'\n')).join(end);
        for file in [clean.into(), clean.trim_ascii_end().into(), with(b"\r\n"), [b"\n\n", clean, b"\n\n"].concat()] {
            folder.write("in", &file);
            let output = folder.output("filter t in --drop");
            assert!(output.status.success() && output.stdout == clean, "{}", file.escape_ascii());
        }
    }
}

#[test]
fn an_output_with_no_reads_is_still_compressed() {
    let folder = Folder::new();
    folder.count("t", "-k 5", &["CCCCC".into()]);
    for (name, magic) in [("out.fa.GZ", &b"\x1f\x8b"[..]), ("out.bz2", b"BZh")] {
        folder.run(&format!("filter t t.fa --drop -o {name}"));
        assert!(folder.read(name).starts_with(magic));
        folder.warns(&format!("filter t {name}"), "is empty");
    }
}

#[test]
fn files_that_are_not_mates_are_refused_and_leave_no_output() {
    let folder = Folder::new();
    folder.count("t", "-k 3", &["AAA".into()]);
    folder.write("1", ">a_F\nAAA\n>b.1\nAAA\n");
    for (mates, reason) in [
        (">a_reverse\nAAA\n", "2 has fewer reads than 1"),
        (">a_R\nAAA\n>b.2\nAAA\n>c\nAAA\n", "1 has fewer reads than 2"),
        (">a_R\nAAA\n>c.1\nAAA\n", "'b.1' in 1 and 'c.1' in 2 should be mates"),
        ("@a_reverse\nAAA\n+\nIII\n", "only one of 1 and 2 is FASTQ"),
    ] {
        folder.write("2", mates);
        folder.refuses("filter t 1 2 -o x -o y", reason);
    }
    folder.refuses("filter t t.fa --interleaved", "t.fa has an odd number of reads");
    folder.refuses("filter t 1 2 -o x y", "each output needs its own -o");
    folder.write("2", folder.read("1"));
    let (_, closed) = std::io::pipe().map(|(reader, writer)| (drop(reader), writer)).unwrap();
    let output = folder.command("filter t 1 2 -o - -o y").stdout(closed).output().unwrap();
    assert!(
        !output.status.success() && text(output.stderr).contains("cannot write standard output")
    );
    folder.refuses("filter t 1 2 -o x -o ./x", "named twice");
    folder.refuses("filter t 1 -o x -o y", "more outputs than files");
    folder.refuses("filter t 1 -o x.bam", "cannot write a .bam file");
    assert_eq!(folder.path(".").read_dir().unwrap().count(), 4);
}
