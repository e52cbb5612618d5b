//! Runs each operation once inside `measured`, whose instructions callgrind counts, and prints a
//! line for it: the number of keys, a tab, and its name. `benches/instructions.sh` runs this.
//!
//! It uses only what the first release has, so that it builds against any commit.

use cqf::{Cqf, ExactCqf};
use rsqf::{Backend, Error, Rsqf, RsqfView};
use rsqf_range::RangeFilter;
use std::hint::black_box;

const QUOTIENT_BITS: u32 = 15;
/// As many as the slots are made for. `KEYS` fills 90% of the slots.
const CAPACITY: usize = (1 << QUOTIENT_BITS) * 19 / 20;
const KEYS: usize = (1 << QUOTIENT_BITS) * 9 / 10;

/// Callgrind finds this by its name.
#[inline(never)]
fn measured(work: &mut dyn FnMut()) {
    work();
    // A tail call would leave the function before the work is done.
    black_box(());
}

fn measure<T>(name: &str, keys: usize, mut work: impl FnMut() -> T) -> T {
    let mut result = None;
    measured(&mut || result = Some(black_box(work())));
    println!("{keys}\t{name}");
    result.expect("the work has run")
}

/// Measures `call` on each key, and returns the sum of its answers.
fn each(name: &str, keys: &[u64], mut call: impl FnMut(u64) -> u64) -> u64 {
    measure(name, keys.len(), || keys.iter().map(|&key| call(key)).sum())
}

/// Keys that come as often as Zipf's law has it, with an exponent of 1.
fn zipf() -> Vec<u64> {
    let share = |i: u64| i.wrapping_mul(0x9e37_79b9_7f4a_7c15) as f64 / u64::MAX as f64;
    (0..KEYS as u64).map(|i| (KEYS as f64).powf(share(i)) as u64).collect()
}

fn rate(width: u32) -> f64 {
    0.5f64.powi(width as i32)
}

fn membership(width: u32, keys: &[u64], absent: &[u64]) -> Result<(), Error> {
    let name = |operation| format!("`Rsqf` {operation}, {width} bits");
    let (builder, mut found) = (Rsqf::builder(CAPACITY, rate(width)), vec![false; KEYS]);
    let (mut filter, mut batched) = (builder.build()?, builder.build()?);
    assert_eq!(filter.remainder_bits(), width);

    each(&name("insert"), keys, |key| filter.insert(key).is_ok().into());
    measure(&name("insert, batch"), KEYS, || batched.insert_many(keys))?;
    for (which, keys) in [("present", keys), ("absent", absent)] {
        let name = |form| format!("`Rsqf` lookup, {which}{form}, {width} bits");
        let yes = each(&name(""), keys, |key| filter.contains(key).into());
        measure(&name(", batch"), KEYS, || filter.contains_many(keys, &mut found));
        assert_eq!(found.iter().filter(|&&found| found).count() as u64, yes);
    }

    let mut hashes: Vec<u64> = keys.iter().map(|&key| filter.hash(key)).collect();
    hashes.sort_unstable();
    let built = measure(&name("sorted build"), KEYS, || builder.build_from_sorted_hashes(&hashes))?;
    measure(&name("iterate"), KEYS, || filter.hashes().fold(0, u64::wrapping_add));
    let (bytes, mut resized) = (filter.to_bytes(), filter.clone());
    let view = measure(&name("verified open"), KEYS, || RsqfView::new(&bytes))?;
    measure(&name("resize"), KEYS, || resized.resize(2 * CAPACITY))?;
    let (mut merged, mut other) = (builder.build()?, builder.build()?);
    merged.insert_many(&keys[..KEYS / 2])?;
    other.insert_many(&keys[KEYS / 2..])?;
    measure(&name("merge"), KEYS, || merged.merge(&other))?;
    assert!([&filter, &batched, &built, &resized, &merged].iter().all(|same| **same == view));

    let [shared, batch_shared] = [builder.build_sync()?, builder.build_sync()?];
    let sync_name = |operation| format!("`SyncRsqf` {operation}, {width} bits");
    each(&sync_name("insert"), keys, |key| shared.insert(key).is_ok().into());
    measure(&sync_name("insert, batch"), KEYS, || batch_shared.insert_many(keys))?;
    each(&sync_name("lookup"), keys, |key| shared.contains(key).into());
    measure(&sync_name("lookup, batch"), KEYS, || shared.contains_many(keys, &mut found));
    assert!(shared.to_rsqf()? == view && batch_shared.to_rsqf()? == view);

    each(&name("remove"), keys, |key| filter.remove(key).into());
    measure(&name("remove, batch"), KEYS, || batched.remove_many(keys));
    assert!(filter.is_empty() && batched.is_empty());

    // Batches take another path once the remainders pass 1 MiB.
    let mut large = Rsqf::with_slots(1 << 21, width)?;
    large.insert_many(keys)?;
    measure(&name("lookup, batch, large table"), KEYS, || large.contains_many(keys, &mut found));
    assert!(found.iter().all(|&found| found));
    Ok(())
}

/// The two counting types have the same calls, but share no trait.
macro_rules! counting {
    ($type:literal, $builder:expr, $width:expr, $stream:expr, $keys:expr) => {{
        let (builder, keys, mut counts) = ($builder, $keys, vec![0; KEYS]);
        let name = |operation| format!("`{}` {operation}, {}, {} bits", $type, $stream, $width);
        let (mut filter, mut batched) = (builder.build()?, builder.build()?);
        assert_eq!(filter.remainder_bits(), $width);

        each(&name("add"), keys, |key| filter.add(key, 1).unwrap_or(0));
        measure(&name("add, batch"), KEYS, || batched.add_many(keys))?;
        let sum = each(&name("count"), keys, |key| filter.count(key));
        measure(&name("count, batch"), KEYS, || filter.count_many(keys, &mut counts));
        assert_eq!((counts.iter().sum(), filter.total()), (sum, KEYS as u128));

        let distinct = filter.distinct();
        measure(&name("iterate"), distinct, || filter.iter().fold(0, |all, (a, b)| all ^ a ^ b));
        let (mut merged, mut resized) = (filter.clone(), filter.clone());
        measure(&name("merge"), 2 * distinct, || merged.merge(&batched))?;
        measure(&name("resize"), distinct, || resized.resize(2 * CAPACITY))?;
        assert!(merged.total() == 2 * KEYS as u128 && resized == filter);

        let [shared, batch_shared] = [builder.build_sync()?, builder.build_sync()?];
        let sync_name = |operation| name(operation).replacen('`', "`Sync", 1);
        each(&sync_name("add"), keys, |key| shared.add(key, 1).unwrap_or(0));
        measure(&sync_name("add, batch"), KEYS, || batch_shared.add_many(keys))?;
        assert!(shared.total() == KEYS as u128 && batch_shared.total() == KEYS as u128);

        each(&name("remove"), keys, |key| filter.remove(key, 1));
        measure(&name("remove, batch"), KEYS, || batched.remove_many(keys));
        assert!(filter.is_empty() && batched.is_empty());
    }};
}

/// Filters that start empty and grow by themselves.
fn growing(keys: &[u64]) -> Result<(), Error> {
    let mut filter = Rsqf::builder(0, 0.01).grow_to(4 * KEYS).build()?;
    let (mut counts, mut map) =
        (Cqf::builder(0, 0.01).grow_to(4 * KEYS).build()?, ExactCqf::new(42, 0)?);
    each("`Rsqf` insert, growing", keys, |key| filter.insert(key).is_ok().into());
    each("`Cqf` add, growing", keys, |key| counts.add(key, 1).unwrap_or(0));
    each("`ExactCqf` add, growing", keys, |key| map.add(key, 1).unwrap_or(0));
    assert!(filter.len() == KEYS && counts.total() == map.total());
    Ok(())
}

fn ranges(bits_per_key: f64, keys: &[u64]) -> Result<(), Error> {
    let scatter = |key: u64| rsqf::Key::hash_key(&key, 0) >> 1;
    let stored: Vec<u64> = keys.iter().map(|&key| scatter(key)).collect();
    let starts: Vec<u64> = keys.iter().map(|&key| scatter(!key)).collect();
    let filter = RangeFilter::from_keys(&stored, bits_per_key)?;
    let name = format!("`RangeFilter` query, {bits_per_key} bits a key");
    let wrong = each(&name, &starts, |start| filter.may_contain(start..start + 1000).into());
    assert!(wrong < KEYS as u64 / 20);
    Ok(())
}

fn main() -> Result<(), Error> {
    eprintln!("back end: {}", Backend::default());
    let numbers: Vec<u64> = (0..2 * KEYS as u64).collect();
    let ((distinct, absent), zipf) = (numbers.split_at(KEYS), zipf());
    for width in [8, 11] {
        membership(width, distinct, absent)?;
        for (stream, keys) in [("distinct", distinct), ("Zipf", &zipf)] {
            counting!("Cqf", Cqf::builder(CAPACITY, rate(width)), width, stream, keys);
            let exact = ExactCqf::builder(QUOTIENT_BITS + width, CAPACITY);
            counting!("ExactCqf", exact, width, stream, keys);
        }
        ranges(f64::from(width) + 3.0, distinct)?;
    }
    growing(distinct)
}
