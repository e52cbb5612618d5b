//! Running the binary in a folder of its own, and the plain counts that it is held to.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};
use tempfile::TempDir;

pub const KMERS: &str = env!("CARGO_BIN_EXE_kmers");

pub type Counts = BTreeMap<String, u64>;

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Folder(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(KMERS);
        command.current_dir(&self.0).args(line.split(' '));
        command
    }

    pub fn output(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    /// What a command prints. It must succeed, and say nothing else.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.output(line);
        assert!(status.success() && stderr.is_empty(), "{line}: {status}: {}", text(stderr));
        text(stdout)
    }

    /// What a command prints. It must succeed, with such a warning.
    #[track_caller]
    pub fn warns(&self, line: &str, warning: &str) -> String {
        let Output { status, stdout, stderr } = self.output(line);
        let message = text(stderr);
        assert!(status.success() && message.contains(warning), "{line}: {status}: {message}");
        text(stdout)
    }

    /// The command must print no result, and fail with such a message.
    #[track_caller]
    pub fn refuses(&self, line: &str, reason: &str) {
        let Output { status, stdout, stderr } = self.output(line);
        let message = text(stderr);
        assert!(matches!(status.code(), Some(1 | 2)), "{line}: {status}: {message}");
        assert!(stdout.is_empty() && message.contains(reason), "{line}: {message}");
    }

    /// Saves `sequences` as NAME.fa, and counts them into NAME.
    #[track_caller]
    pub fn count(&self, name: &str, options: &str, sequences: &[String]) {
        self.write(&format!("{name}.fa"), fasta(sequences));
        self.run(&format!("count {options} -o {name} {name}.fa"));
    }

    #[track_caller]
    pub fn dump(&self, arguments: &str) -> Counts {
        let pairs = pairs(&self.run(&format!("dump {arguments}")));
        let counts: Counts = pairs.iter().cloned().collect();
        assert_eq!(counts.len(), pairs.len(), "a k-mer was printed twice");
        counts
    }
}

pub fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap()
}

pub fn pairs(lines: &str) -> Vec<(String, u64)> {
    let pair = |(kmer, count): (&str, &str)| (kmer.into(), count.parse().unwrap());
    lines.lines().map(|line| pair(line.split_once(' ').unwrap())).collect()
}

pub fn fasta(sequences: &[String]) -> String {
    sequences.iter().enumerate().map(|(i, sequence)| format!(">s{i} words\n{sequence}\n")).collect()
}

pub fn genome(seed: u64, len: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| ['A', 'C', 'G', 'T'][random.usize(..4)]).collect()
}

pub fn reverse_complement(sequence: &str) -> String {
    let complement = |base| "ACGT".find(base).map_or('N', |code| char::from(b"TGCA"[code]));
    sequence.chars().rev().map(complement).collect()
}

/// Pieces of either strand of `genome`, some with an N.
pub fn reads(seed: u64, genome: &str, number: usize, len: usize) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let read = |_| {
        let mut read = genome[random.usize(..=genome.len() - len)..][..len].to_string();
        if random.u8(..4) == 0 {
            read.insert(random.usize(..len), 'N');
        }
        if random.bool() { reverse_complement(&read) } else { read }
    };
    (0..number).map(read).collect()
}

/// Each k-mer in turn.
pub fn kmers(sequences: &[String], k: usize, canonical: bool) -> Vec<String> {
    let mut kmers = Vec::new();
    for stretch in sequences.iter().flat_map(|sequence| sequence.split('N')) {
        let other = reverse_complement(stretch);
        for end in k..=stretch.len() {
            let (forward, reverse) = (&stretch[end - k..end], &other[other.len() - end..][..k]);
            kmers.push(if canonical { forward.min(reverse) } else { forward }.into());
        }
    }
    kmers
}

pub fn count(sequences: &[String], k: usize, canonical: bool) -> Counts {
    let mut counts = Counts::new();
    for kmer in kmers(sequences, k, canonical) {
        *counts.entry(kmer).or_default() += 1;
    }
    counts
}
