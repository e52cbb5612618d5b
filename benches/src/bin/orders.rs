//! Time and peak memory for keys in the order of their hashes, against the same keys shuffled.
//!
//! It is a program of its own because it counts allocations.

use cqf::{Cqf, ExactCqf, SyncCqf, SyncExactCqf};
use rsqf::Rsqf;
use rsqf_benches::timing::{rounds_for, time};
use std::hint::black_box;

const BATCH: usize = 4096;

/// Prints how `feed` does on each order of `sorted`. Orders take turns, and each keeps its best time.
fn compare<T: Copy, F>(
    name: &str,
    sorted: &[T],
    start: impl Fn() -> F,
    feed: impl Fn(&mut F, &[T]),
) {
    let streams = |count: usize| {
        let len = sorted.len().div_ceil(count);
        (0..len).flat_map(|i| sorted[i..].iter().step_by(len)).copied().collect()
    };
    let (mut shuffled, descending) = (sorted.to_vec(), sorted.iter().rev().copied().collect());
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
    let orders: [Vec<T>; 5] = [shuffled, sorted.to_vec(), descending, streams(4), streams(64)];
    let mut costs = [(f64::INFINITY, 0.0); 5];
    for _ in 0..rounds_for(8 * sorted.len()) {
        for ((best, peak), items) in costs.iter_mut().zip(&orders) {
            let used = allocation_counter::measure(|| {
                let mut filter = start();
                *best = best.min(time(items.len(), || feed(black_box(&mut filter), items)));
            });
            *peak = used.bytes_max as f64;
        }
    }
    let [(time, peak), rest @ ..] = costs;
    let cells = rest.map(|cost| format!("{:.1}×, {:.1}×", cost.0 / time, cost.1 / peak));
    println!("| {name} | {time:.0} ns, {:.1} MiB | {} |", peak / 1048576.0, cells.join(" | "));
}

/// One row for single calls and one for batches.
macro_rules! both_ways {
    ($name:literal, $sorted:expr, $start:expr, |$filter:ident, $one:pat_param| $single:expr, $batch:ident) => {
        compare(concat!($name, ", singly"), $sorted, $start, |$filter, items| {
            items.iter().for_each(|&$one| _ = $single.unwrap());
        });
        compare(concat!($name, ", batches"), $sorted, $start, |filter, items| {
            items.chunks(BATCH).for_each(|batch| filter.$batch(batch).unwrap());
        });
    };
}

fn main() {
    println!("Each order gives its time and then its peak memory, as multiples of the shuffle's.");
    println!("Streams are ascending parts of the keys that take turns. Batches have {BATCH} keys.");
    for len in [400_000, 4_000_000] {
        println!("\n## {len} keys\n");
        println!("| Work | Shuffled | Ascending | Descending | 4 streams | 64 streams |");
        println!("|---|--:|--:|--:|--:|--:|");
        let keys = || 0..len as u64;
        let pairs: Vec<_> = ExactCqf::from_keys(62, keys().chain(keys())).unwrap().iter().collect();
        let (plain, shared) =
            (|| ExactCqf::new(62, 0).unwrap(), || SyncExactCqf::new(62, 0).unwrap());
        both_ways!(
            "Counts of 2 into `ExactCqf::new(62, 0)`",
            &pairs,
            plain,
            |f, (key, n)| f.add(key, n),
            add_counts
        );
        both_ways!("The same, shared", &pairs, shared, |f, (key, n)| f.add(key, n), add_counts);

        let growing = Rsqf::builder(0, 0.01).grow_to(len);
        let hasher = growing.build().unwrap();
        let mut hashes: Vec<_> = keys().map(|key| hasher.hash(key)).collect();
        hashes.sort_unstable();
        let (plain, shared) = (|| growing.build().unwrap(), || growing.build_sync().unwrap());
        both_ways!(
            "Hashes into a growing `Rsqf`",
            &hashes,
            plain,
            |f, hash| f.insert(hash),
            insert_many
        );
        both_ways!("The same, shared", &hashes, shared, |f, hash| f.insert(hash), insert_many);

        let mut full = Cqf::new(len, 0.01).unwrap();
        full.try_extend(keys()).unwrap();
        let (plain, shared) = (|| full.clone(), || SyncCqf::from_cqf(&full).unwrap());
        both_ways!(
            "1 more for each hash of a full `Cqf`",
            &hashes,
            plain,
            |f, hash| f.add(hash, 1),
            add_many
        );
        both_ways!("The same, shared", &hashes, shared, |f, hash| f.add(hash, 1), add_many);
    }
}
