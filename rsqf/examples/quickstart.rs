//! Fills both membership filters with keys, and measures their size, their errors and their speed.
//!
//! ```text
//! cargo run --release --example quickstart
//! cargo run --release --example quickstart -- /usr/share/dict/american-english-huge
//! ```

use anyhow::{Context, Result, ensure};
use clap::Parser;
use rsqf::{BlockedRsqf, Rsqf};
use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

/// How many keys or queries are made up when no file gives them.
const GENERATED: usize = 1_000_000;

/// Fills Rsqf and BlockedRsqf with keys, and measures size, errors and speed. Files are UTF-8 text
/// with a key on each line; blank lines and the spaces around a key are ignored.
#[derive(Parser)]
struct Args {
    /// The keys to insert [default: a million generated ones]
    keys: Option<PathBuf>,
    /// The keys to look up [default: a million generated ones, all absent]
    queries: Option<PathBuf>,
    /// The false-positive rate to ask for
    #[arg(long, default_value_t = 0.01, allow_negative_numbers = true)]
    rate: f64,
}

fn main() -> ExitCode {
    if let Err(error) = run(&Args::parse()) {
        eprintln!("quickstart: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

/// Fills a filter and asks it. Gives the number of queries found, each answer, and the three times.
macro_rules! measure {
    ($filter:ident, $keys:ident, $queries:ident) => {{
        let (inserted, insert_ns) =
            timed(&$keys, || $keys.iter().try_for_each(|key| $filter.insert(key)));
        inserted?;
        let (maybes, lookup_ns) =
            timed(&$queries, || $queries.iter().filter(|query| $filter.contains(query)).count());
        let mut found = vec![false; $queries.len()];
        let ((), batch_ns) = timed(&$queries, || $filter.contains_many(&$queries, &mut found));
        (std::hint::black_box(maybes), found, [insert_ns, lookup_ns, batch_ns])
    }};
}

fn run(args: &Args) -> Result<()> {
    let key_text = read_or_generate(args.keys.as_deref(), "key")?;
    let query_text = read_or_generate(args.queries.as_deref(), "absent")?;
    // An exact set tells which of the filter's answers are wrong.
    let mut exact = HashSet::new();
    let keys: Vec<&str> = lines(&key_text).filter(|&key| exact.insert(key)).collect();
    let queries: Vec<&str> = lines(&query_text).collect();

    let (mut filter, mut blocked) =
        (Rsqf::new(keys.len(), args.rate)?, BlockedRsqf::new(keys.len(), args.rate)?);
    let (maybes, found, [insert_ns, lookup_ns, batch_ns]) = measure!(filter, keys, queries);
    let (_, found_in_blocked, blocked_ns) = measure!(blocked, keys, queries);
    ensure!(found_in_blocked == found, "the two filters gave different answers");

    let false_negatives =
        keys.iter().filter(|key| !filter.contains(key) || !blocked.contains(key)).count();
    let absent = || queries.iter().zip(&found).filter(|&(query, _)| !exact.contains(query));
    let (absent, wrong) = (absent().count(), absent().filter(|&(_, &found)| found).count());
    let measured = match absent {
        0 => "not measured, since every query is a key".to_owned(),
        _ => format!("{:.3}% ({wrong} of {absent} absent)", 100.0 * wrong as f64 / absent as f64),
    };
    let bits = |bytes: usize| format!("{:.2}", 8.0 * bytes as f64 / keys.len() as f64);
    let report = [
        ("back end", filter.backend().to_string()),
        ("distinct keys", keys.len().to_string()),
        ("bits a key", bits(filter.memory_bytes())),
        ("false negatives", false_negatives.to_string()),
        ("queries found", format!("{maybes} of {}", queries.len())),
        ("false positives", measured),
        ("expected rate", format!("{:.3}%", 100.0 * filter.false_positive_rate())),
        ("insert", format!("{insert_ns:.1} ns a key, hashing included")),
        ("lookup", format!("{lookup_ns:.1} ns a key")),
        ("lookup in a batch", format!("{batch_ns:.1} ns a key")),
        (
            "BlockedRsqf",
            format!("the same answers, in {} bits a key", bits(blocked.memory_bytes())),
        ),
        ("  its insert", format!("{:.1} ns a key", blocked_ns[0])),
        ("  its lookup", format!("{:.1} ns a key", blocked_ns[1])),
        ("  in a batch", format!("{:.1} ns a key", blocked_ns[2])),
    ];
    match report.iter().try_for_each(|(name, value)| writeln!(io::stdout(), "{name:<18} {value}")) {
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => {}
        written => written.context("cannot write the output")?,
    }
    ensure!(false_negatives == 0, "the filter lost {false_negatives} keys");
    Ok(())
}

/// The text of a file that has at least one key, or numbered lines that start with `word`.
fn read_or_generate(path: Option<&Path>, word: &str) -> Result<String> {
    let Some(path) = path else {
        return Ok((0..GENERATED).map(|number| format!("{word}-{number}\n")).collect());
    };
    let text = fs::read_to_string(path).with_context(|| path.display().to_string())?;
    // UTF-16 without a byte-order mark would pass for UTF-8 otherwise.
    ensure!(!text.contains('\0'), "{}: it has NUL bytes; save it as UTF-8 text", path.display());
    ensure!(lines(&text).next().is_some(), "{}: no keys; put one on each line", path.display());
    Ok(text)
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']);
    lines.map(str::trim).filter(|line| !line.is_empty())
}

/// What `work` gives, and the nanoseconds that it takes for each of `keys`.
fn timed<T>(keys: &[&str], work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = work();
    (result, start.elapsed().as_nanos() as f64 / keys.len() as f64)
}
