//! A batch goes key by key, in stages or through sums, by its length. Each way must do what a loop does.

use crate::support::assert_says;
use cqf::{Cqf, ExactCqf};
use rsqf::{BlockedRsqf, BlockedRsqfSet, Error, Rsqf, ScalableRsqf, SyncRsqfSet};
use rsqf_tests::backends;
use rsqf_tests::keys::Random;

/// On each side of the lengths at which the way changes.
const LENS: [usize; 12] = [1, 2, 16, 17, 63, 64, 65, 127, 128, 129, 1025, 4000];

/// `items` in batches of each length in turn.
fn cut<T>(mut items: &[T]) -> impl Iterator<Item = &[T]> {
    let mut lens = LENS.into_iter().cycle();
    std::iter::from_fn(move || items.split_off(..lens.next()?.min(items.len().max(1))))
}

#[test]
fn lines_take_batches_of_any_length_at_any_width() {
    const LEN: usize = 12_000;
    let (stored, others) = (Random(1).words(LEN), Random(2).words(LEN));
    // Lookups change their way when few keys are found, so these have stretches of each kind.
    let mut asked = [&stored[..], &others].concat();
    Random(3).shuffle(&mut asked[LEN / 2..LEN + LEN / 2]);
    // Bytes; wider; fingerprints over 32 bits; and remainders over 32 bits.
    for rate in [0.01, 0.001, 1e-7, 1e-12] {
        let (mut full, mut set) =
            (BlockedRsqf::new(LEN, rate).unwrap(), BlockedRsqfSet::new(2 * LEN, rate).unwrap());
        stored.iter().for_each(|key| full.insert(key).unwrap());
        let expected = Vec::from_iter(asked.iter().map(|key| full.contains(key)));
        let mut emptied = full.clone();
        let removed = asked[LEN / 2..].iter().filter(|key| emptied.remove(key)).count();
        let new = Vec::from_iter(asked.iter().chain(&stored).map(|key| set.insert(key).unwrap()));

        for backend in backends() {
            let mut filter = BlockedRsqf::new(LEN, rate).unwrap();
            filter.set_backend(backend).unwrap();
            cut(&stored).for_each(|keys| filter.insert_many(keys).unwrap());
            assert!(filter.to_bytes() == full.to_bytes(), "{backend} {rate}");
            let found = answers(&asked, |keys, found| filter.contains_many(keys, found));
            assert!(found == expected, "{backend} {rate}");
            assert_eq!(
                cut(&asked[LEN / 2..]).map(|keys| filter.remove_many(keys)).sum::<usize>(),
                removed
            );
            assert!(filter.to_bytes() == emptied.to_bytes(), "{backend} {rate}");

            let mut twin = BlockedRsqfSet::new(2 * LEN, rate).unwrap();
            twin.set_backend(backend).unwrap();
            let marked = answers(&[&asked[..], &stored].concat(), |keys, new| {
                let count = twin.insert_and_mark(keys, new).unwrap();
                assert_eq!(count, new.iter().filter(|&&new| new).count());
            });
            assert!(marked == new && twin == set, "{backend} {rate}");
        }
    }
}

/// Past 32 MiB a stage is placed little by little.
#[test]
fn lines_take_batches_in_a_table_larger_than_the_caches() {
    let (mut filter, keys) = (BlockedRsqf::new(24_000_000, 0.004).unwrap(), Random(5).words(9000));
    assert!(filter.memory_bytes() > 33 << 20);
    keys.iter().step_by(2).for_each(|key| filter.insert(key).unwrap());
    let expected = Vec::from_iter(keys.iter().map(|key| filter.contains(key)));
    for backend in backends() {
        filter.set_backend(backend).unwrap();
        assert!(
            answers(&keys, |keys, found| filter.contains_many(keys, found)) == expected,
            "{backend}"
        );
    }
}

fn answers(keys: &[u64], mut ask: impl FnMut(&[u64], &mut [bool])) -> Vec<bool> {
    let batch = |keys: &[u64]| {
        let mut found = vec![true; keys.len()];
        ask(keys, &mut found);
        found
    };
    cut(keys).flat_map(batch).collect()
}

#[test]
fn a_short_batch_that_fails_adds_nothing() {
    let (mut filter, mut scalable) =
        (Rsqf::new(2000, 0.001).unwrap(), ScalableRsqf::new(0.001).unwrap());
    filter.insert_many(&[7; 1023]).and_then(|()| scalable.insert_many(&[7; 1023])).unwrap();
    let before = [filter.to_bytes(), scalable.to_bytes()];
    assert_says(filter.insert_many(&[1, 7, 2, 7, 3]), &["copies"]);
    assert_says(scalable.insert_many(&[1, 7, 2, 7, 3]), &["copies"]);
    assert!([filter.to_bytes(), scalable.to_bytes()] == before);

    let (mut set, mut new) = (BlockedRsqfSet::new(3, 1e-9).unwrap(), [true; 5]);
    set.insert(1).unwrap();
    assert_says(set.insert_and_mark(&[2, 1, 3, 4, 5], &mut new), &["no room"]);
    assert!(new == [false; 5] && set.len() == 1 && set.contains(1));
}

#[test]
fn a_short_shared_batch_says_what_was_applied() {
    let (set, mut new) = (SyncRsqfSet::new(2, 1e-9).unwrap(), [true; 5]);
    let Err(Error::PartialBatch { applied, cause, .. }) =
        set.insert_and_mark(&[1, 1, 2, 3, 1], &mut new)
    else {
        panic!("three keys went into a set for two");
    };
    assert!(matches!(*cause, Error::Full { .. }) && set.len() == 2);
    assert_eq!(
        (&applied[..], new),
        (&[true, true, true, false, false][..], [true, false, true, false, false])
    );
}

/// Keys that never repeat; hot ones, in the middle where a batch is sampled; and more repeating keys
/// than are summed at once.
fn stretches() -> Vec<u64> {
    let mut random = Random(4);
    let mut draw = |len, bits: u32| {
        Vec::from_iter(
            (0..len).map(|_| random.word() >> (64 - bits) >> random.below(bits as usize / 2)),
        )
    };
    [draw(40_001, 40), draw(30_000, 8), draw(45_000, 15)].concat()
}

#[test]
fn summed_batches_count_as_a_loop_does() {
    let keys = stretches();
    let (mut looped, mut exact) =
        (Cqf::new(keys.len(), 0.01).unwrap(), ExactCqf::new(40, 0).unwrap());
    let (mut summed, mut summed_exact) = (looped.clone(), exact.clone());
    keys.iter().for_each(|&key| _ = looped.add(key, 1).and_then(|_| exact.add(key, 1)).unwrap());
    summed.add_many(&keys).and_then(|()| summed_exact.add_many(&keys)).unwrap();
    assert!(summed == looped && summed_exact == exact);

    // Some are removed more often than they were added, and one is too long to be there.
    let gone = [&keys[10_000..], &[keys[0] | 1 << 40], &keys[40_000..50_000]].concat();
    gone.iter().for_each(|&key| _ = (looped.remove(key, 1), exact.remove(key, 1)));
    summed.remove_many(&gone);
    summed_exact.remove_many(&gone);
    assert!(summed == looped && summed_exact == exact && exact.total() > 0);
}

#[test]
fn a_summed_batch_that_fails_adds_nothing() {
    let keys = stretches();
    let distinct = ExactCqf::from_keys(40, keys.iter().copied()).unwrap().distinct();
    for max in [300, 9000, distinct - 1] {
        // The first has room from the start, and the second must grow.
        for capacity in [max, 0] {
            let mut counts = ExactCqf::builder(40, capacity).grow_to(max).build().unwrap();
            counts.add_many(&keys[..100]).unwrap();
            let before = (counts.to_bytes(), counts.memory_bytes());
            assert_says(counts.add_many(&keys), &["no room"]);
            assert!((counts.to_bytes(), counts.memory_bytes()) == before, "{capacity} to {max}");
        }
    }
}
