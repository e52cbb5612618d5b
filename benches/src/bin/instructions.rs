//! Runs each operation once inside `measured`, whose instructions callgrind counts, and prints a
//! line for it: the number of keys, a tab, and its name. `benches/instructions.sh` runs this.
//!
//! It builds against the release too, whose calls differ where `spelled!` says.
#![allow(unexpected_cfgs, reason = "the script sets `v0_1` for a tree with that API")]

use cqf::{Cqf, ExactCqf};
use rsqf::{Backend, BlockedRsqf, BlockedRsqfView, Error, Rsqf, RsqfMap, RsqfView, ScalableRsqf};
use rsqf_range::{RangeFilter, ShortRangeFilter};
use std::hint::black_box;

/// The same work as 0.1 spells it, and as the working tree does.
macro_rules! spelled {
    ($before:expr, $now:expr) => {{
        #[cfg(v0_1)]
        let result = $before;
        #[cfg(not(v0_1))]
        let result = $now;
        result
    }};
}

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
fn each<K: Copy>(name: &str, keys: &[K], mut call: impl FnMut(K) -> u64) -> u64 {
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

/// The calls on keys that every membership filter has. It leaves `$filter` with `$keys`.
macro_rules! members {
    ($name:expr, $new:expr, $new_set:expr, $keys:expr, $absent:expr) => {{
        let (name, keys, mut found) = ($name, $keys, vec![false; KEYS]);
        let (mut filter, mut batched) = ($new?, $new?);
        each(&name("insert"), keys, |key| filter.insert(key).is_ok().into());
        measure(&name("insert, batch"), KEYS, || batched.insert_many(keys))?;
        for (which, keys) in [("present", keys), ("absent", $absent)] {
            let yes =
                each(&name(&format!("lookup, {which}")), keys, |key| filter.contains(key).into());
            let batch = name(&format!("lookup, {which}, batch"));
            measure(&batch, KEYS, || filter.contains_many(keys, &mut found));
            assert_eq!(found.iter().filter(|&&found| found).count() as u64, yes);
        }
        each(&name("remove"), keys, |key| filter.remove(key).into());
        measure(&name("remove, batch"), KEYS, || batched.remove_many(keys));
        assert!(filter.is_empty() && batched.is_empty());

        let hashes: Vec<_> = keys.iter().map(|&key| filter.hash(key)).collect();
        let (filter_mut, batched_mut) = (&mut filter, &mut batched);
        each(&name("insert a hash"), &hashes, |hash| {
            spelled!(filter_mut.insert_hash(hash), filter_mut.insert(hash)).is_ok().into()
        });
        measure(&name("insert hashes"), KEYS, || {
            spelled!(batched_mut.insert_hashes(&hashes), batched_mut.insert_many(&hashes))
        })?;
        each(&name("look up a hash"), &hashes, |hash| {
            spelled!(filter.contains_hash(hash), filter.contains(hash)).into()
        });
        measure(&name("look up hashes"), KEYS, || {
            spelled!(
                filter.contains_hashes(&hashes, &mut found),
                filter.contains_many(&hashes, &mut found)
            )
        });
        each(&name("remove a hash"), &hashes, |hash| {
            spelled!(filter.remove_hash(hash), filter.remove(hash)).into()
        });
        measure(&name("remove hashes"), KEYS, || {
            spelled!(batched.remove_hashes(&hashes), batched.remove_many(&hashes))
        });
        assert!(filter.is_empty() && batched.is_empty());
        measure(&name("insert from an iterator"), KEYS, || filter.try_extend(keys))?;

        for (stream, keys) in [("distinct", keys), ("Zipf", &zipf())] {
            let (mut set, mut batched) = (spelled!($new, $new_set)?, spelled!($new, $new_set)?);
            let new = each(&name(&format!("insert as a set, {stream}")), keys, |key| {
                spelled!(set.insert_if_absent(key), set.insert(key)).unwrap_or(false).into()
            });
            let batch = measure(&name(&format!("insert as a set, {stream}, batch")), KEYS, || {
                spelled!(batched.insert_many_if_absent(keys), batched.insert_many(keys))
            });
            assert_eq!(batch? as u64, new);
        }
        filter
    }};
}

/// The work on a whole table, in either layout.
macro_rules! tables {
    ($type:ident, $view:ident, $set:ident, $width:expr, $keys:expr, $absent:expr) => {{
        let name = |work: &str| format!("`{}` {work}, {} bits", stringify!($type), $width);
        let (builder, keys) = ($type::builder(CAPACITY, rate($width)), $keys);
        let filter =
            members!(name, builder.build(), rsqf::$set::new(CAPACITY, rate($width)), keys, $absent);

        let mut hashes: Vec<_> = keys.iter().map(|&key| filter.hash(key)).collect();
        hashes.sort_unstable();
        let built =
            measure(&name("sorted build"), KEYS, || builder.build_from_sorted_hashes(&hashes))?;
        measure(&name("bulk build"), KEYS, || $type::from_keys(keys, rate($width)))?;
        measure(&name("iterate"), KEYS, || {
            spelled!(filter.hashes(), filter.fingerprints().map(|each| each.to_bits()))
                .fold(0, u64::wrapping_add)
        });
        let (bytes, mut resized) = (filter.to_bytes(), filter.clone());
        let view = measure(&name("verified open"), KEYS, || $view::new(&bytes))?;
        spelled!((), resized.set_rate(0.25)?);
        measure(&name("resize"), KEYS, || resized.resize(2 * CAPACITY))?;
        let (mut merged, mut other) = (builder.build()?, builder.build()?);
        merged.insert_many(&keys[..KEYS / 2])?;
        other.insert_many(&keys[KEYS / 2..])?;
        measure(&name("merge"), KEYS, || merged.merge(&other))?;
        measure(&name("intersection"), KEYS, || merged.intersection(&other))?;
        assert!([&filter, &built, &resized, &merged].iter().all(|same| **same == view));
        filter
    }};
}

fn membership(width: u32, keys: &[u64], absent: &[u64]) -> Result<(), Error> {
    let filter = tables!(Rsqf, RsqfView, RsqfSet, width, keys, absent);
    assert_eq!(filter.fingerprint_bits(), QUOTIENT_BITS + width);
    tables!(BlockedRsqf, BlockedRsqfView, BlockedRsqfSet, width, keys, absent);

    let (builder, mut found) = (Rsqf::builder(CAPACITY, rate(width)), vec![false; KEYS]);
    let [shared, batch_shared] = [builder.build_sync()?, builder.build_sync()?];
    let name = |operation| format!("`SyncRsqf` {operation}, {width} bits");
    each(&name("insert"), keys, |key| shared.insert(key).is_ok().into());
    measure(&name("insert, batch"), KEYS, || batch_shared.insert_many(keys))?;
    each(&name("lookup"), keys, |key| shared.contains(key).into());
    measure(&name("lookup, batch"), KEYS, || shared.contains_many(keys, &mut found));
    assert!(shared.to_rsqf()? == filter && batch_shared.to_rsqf()? == filter);
    each(&name("remove"), keys, |key| shared.remove(key).into());

    // Batches take another path once the remainders pass 1 MiB.
    let mut large = Rsqf::with_slots(1 << 21, width)?;
    large.insert_many(keys)?;
    let name = format!("`Rsqf` lookup, batch, large table, {width} bits");
    measure(&name, KEYS, || large.contains_many(keys, &mut found));
    assert!(found.iter().all(|&found| found));
    Ok(())
}

fn maps(keys: &[u64]) -> Result<(), Error> {
    let name = |operation| format!("`RsqfMap` {operation}");
    let pairs: Vec<_> = keys.iter().map(|&key| (key, key % 64)).collect();
    let builder = RsqfMap::builder(CAPACITY, 0.01, 6);
    let (mut map, mut batched, mut merged) = (builder.build()?, builder.build()?, builder.build()?);
    each(&name("insert"), keys, |key| map.insert(key, key % 64).is_ok().into());
    measure(&name("insert, batch"), KEYS, || batched.insert_many(&pairs))?;
    let (sum, mut again) = (each(&name("get"), keys, |key| map.get(key).sum()), 0);
    measure(&name("get, batch"), KEYS, || map.get_many(keys, |_, all| again += all.sum::<u64>()));
    measure(&name("merge"), KEYS, || merged.merge(&map))?;
    assert!(sum == again && merged == map);
    each(&name("remove"), keys, |key| map.remove(key, key % 64).into());
    measure(&name("remove, batch"), KEYS, || batched.remove_many(&pairs));
    Ok(())
}

/// The two counting types have the same calls, but share no trait.
macro_rules! counting {
    ($type:literal, $builder:expr, $width:expr, $stream:expr, $keys:expr, $bits:expr, $relax:expr) => {{
        let (builder, keys, mut counts) = ($builder, $keys, vec![0; KEYS]);
        let name = |operation| format!("`{}` {operation}, {}, {} bits", $type, $stream, $width);
        let (mut filter, mut batched) = (builder.build()?, builder.build()?);
        assert_eq!(filter.fingerprint_bits(), QUOTIENT_BITS + $width);

        each(&name("add"), keys, |key| filter.add(key, 1).unwrap_or(0));
        measure(&name("add, batch"), KEYS, || batched.add_many(keys))?;
        let sum = each(&name("count"), keys, |key| filter.count(key));
        measure(&name("count, batch"), KEYS, || filter.count_many(keys, &mut counts));
        assert_eq!((counts.iter().sum(), filter.total()), (sum, KEYS as u128));

        let distinct = filter.distinct();
        measure(&name("iterate"), distinct, || {
            filter.iter().fold(0, |all, (a, b)| all ^ $bits(a) ^ b)
        });
        let (mut merged, mut resized) = (filter.clone(), filter.clone());
        $relax(&mut resized)?;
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

    let name = |operation| format!("`ShortRangeFilter` {operation}, {bits_per_key} bits of rate");
    let mut filter = ShortRangeFilter::new(CAPACITY, 32, 0.5f64.powf(bits_per_key))?;
    each(&name("insert"), &stored, |key| filter.insert(key).is_ok().into());
    each(&name("query"), &starts, |start| filter.may_contain(start..start + 32).into());
    each(&name("remove"), &stored, |key| filter.remove(key).into());
    Ok(())
}

fn main() -> Result<(), Error> {
    eprintln!("back end: {}", Backend::default());
    let numbers: Vec<u64> = (0..2 * KEYS as u64).collect();
    let ((distinct, absent), zipf) = (numbers.split_at(KEYS), zipf());
    for width in [8, 11] {
        membership(width, distinct, absent)?;
        for (stream, keys) in [("distinct", distinct), ("Zipf", &zipf)] {
            let bits = spelled!(u64::from, cqf::Fingerprint::to_bits);
            let relax =
                spelled!(|_: &mut Cqf| Ok::<_, Error>(()), |cqf: &mut Cqf| cqf.set_rate(0.25));
            counting!("Cqf", Cqf::builder(CAPACITY, rate(width)), width, stream, keys, bits, relax);
            let exact = ExactCqf::builder(QUOTIENT_BITS + width, CAPACITY);
            counting!("ExactCqf", exact, width, stream, keys, u64::from, |_| Ok::<_, Error>(()));
        }
        ranges(f64::from(width) + 3.0, distinct)?;
    }
    let name = |operation: &str| format!("`ScalableRsqf` {operation}");
    members!(name, ScalableRsqf::new(0.01), rsqf::ScalableRsqfSet::new(0.01), distinct, absent);
    maps(distinct)?;
    growing(distinct)
}
