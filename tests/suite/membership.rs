//! Faults that users of other membership filters have met.

use crate::support::{assert_says, batch, words};
use rsqf::{BulkBuilder, Error, Rsqf};
use rsqf_tests::classic::assert_same_slots;
use rsqf_tests::filter::{Call, Reading};
use rsqf_tests::filter::{uniform, uniforms};
use rsqf_tests::interpreter::Lockstep;
use rsqf_tests::keys::Random;
use rsqf_tests::program::{Form, Via, Way};

#[test]
#[ignore = "slow: fills many large filters"]
fn a_filter_sized_for_n_keys_takes_them() {
    let (hashes, mut found) = (Random(1).words(20_000), vec![false; 10_000]);
    for n in 0..=10_000 {
        let (mut filter, keys) = (Rsqf::new(n, 0.01).unwrap(), &hashes[n..2 * n]);
        assert!(!filter.contains(n) && filter.is_empty() && filter.capacity() == n);
        filter.insert_many(uniforms(keys)).unwrap();
        filter.contains_many(uniforms(keys), &mut found[..n]);
        assert!(!found[..n].contains(&false) && filter.false_positive_rate() <= 0.01, "{n}");
    }
}

#[test]
fn an_insert_past_capacity_changes_nothing() {
    let mut filter = Rsqf::new(777, 0.0001).unwrap();
    filter.insert_many(&batch(0..776)).unwrap();
    let nearly_full = filter.to_bytes();
    assert_says(filter.insert_many(&[776, 777]), &["777", "set_max_capacity", "grow_to"]);
    assert_eq!(filter.to_bytes(), nearly_full);

    filter.insert(776).unwrap();
    assert!(matches!(filter.insert(777), Err(Error::Full { capacity: 777, .. })));
    assert_says(filter.clone().into_set().unwrap().insert(777), &["777"]);
    assert!((0..777).all(|key| filter.contains(key)) && filter.remove(776));
    assert_eq!(filter.to_bytes(), nearly_full);
}

#[test]
fn a_full_load_fits_in_the_last_quotients_and_in_the_first() {
    for (slots, width) in [(1024, 8), (1024, 13), (1472, 7), (64, 58)] {
        for flip in [u64::MAX, 0] {
            let mut all = Lockstep::new(&Rsqf::with_slots(slots, width).unwrap());
            let (capacity, bits) = (all.facts().capacity, all.facts().bits);
            let mut hashes: Vec<_> =
                (0..capacity as u64).map(|i| i << (64 - bits) ^ flip).collect();
            Random(2).shuffle(&mut hashes);
            assert!(all.call(
                Call::AddAll(&Vec::from_iter(hashes.iter().map(|&hash| (hash, 1))), Way::Hashes),
                Form::Plain
            ));
            all.check(0);
            all.look(&[&hashes[..], &[0, u64::MAX]].concat(), Via::Hashes);
            assert_same_slots(&Rsqf::from_bytes(&all.filters[0].bytes()).unwrap(), hashes);
        }
    }
}

/// Ten remainders in each of 5,000 neighbouring homes leave thousands of runs open.
#[test]
#[ignore = "slow: each step moves the whole cluster"]
fn a_cluster_of_50_000_slots_fills_and_empties() {
    let new = Rsqf::with_slots(1 << 16, 8).unwrap();
    let mut hashes: Vec<u64> = (0..50_000).map(|i| (100 + i / 10) << 48 | (i % 10) << 44).collect();
    Random(3).shuffle(&mut hashes);
    let mut filter = new.clone();
    filter.insert_many(uniforms(&hashes)).unwrap();
    let file = filter.to_bytes();
    let open = |block: usize| file[rsqf_tests::files::body(&file).start + 17 * block + 16];
    assert!((10..700).all(|block| open(block) == 255), "the count must saturate");

    let backends: Vec<_> = rsqf::Backend::available().collect();
    for (step, &hash) in hashes.iter().enumerate() {
        filter.use_backend(backends[step % backends.len()]);
        assert!(filter.remove(uniform(hash)) && !filter.contains(uniform(hash)));
        assert!(hashes.get(step + 1).is_none_or(|&next| filter.contains(uniform(next))));
        // Without full optimisation, validating every step takes too long.
        if step % 16 == 0 || !cfg!(debug_assertions) {
            filter.validate().unwrap();
        }
    }
    assert!(filter == new && filter.to_bytes() == new.to_bytes());
}

#[test]
fn every_way_in_limits_the_copies_of_a_key() {
    let (mut filter, words) = (Rsqf::new(1_000_000, 0.01).unwrap(), ["1024", "RsqfSet", "Cqf"]);
    assert_says((0..1_000_000).try_for_each(|_| filter.insert("hot")), &words);
    assert_says(filter.insert_many(&["cold", "hot"]), &words);
    assert_says(filter.merge(filter.clone()), &words);
    assert!(filter.len() == 1024 && filter.count("hot") == 1024 && !filter.contains("cold"));

    // The copies may start anywhere in a chunk of the sorted hashes.
    for others in (0..600).step_by(37) {
        let build =
            |copies| Rsqf::from_keys((0..others).chain(std::iter::repeat_n(-1, copies)), 1e-9);
        assert_eq!(build(1024).unwrap().count(-1), 1024);
        assert_says(build(1025), &words);
    }
    assert_says(Rsqf::builder(0, 0.01).build_from_sorted_hashes(uniforms(&[7; 1025])), &words);
    assert_says(Rsqf::par_from_keys(&[7; 1025], 0.01), &words);
}

#[test]
fn removing_half_of_a_word_list_leaves_the_rest() {
    let words = words(100_000);
    let mut filter = Rsqf::new(words.len(), 0.01).unwrap();
    filter.insert_many(&words).unwrap();
    assert!(words.iter().step_by(2).all(|word| filter.remove(word)));
    assert!(words.iter().skip(1).step_by(2).all(|word| filter.contains(word)));
    assert_eq!(filter.len(), 50_000);
}

#[test]
fn the_measured_rate_is_the_stated_one_at_every_width() {
    let (queries, mut found) = (batch(1 << 20..(1 << 20) + 200_000), vec![false; 200_000]);
    for width in 2..=58 {
        let slots = if width <= 50 { 64 * (100 + width as usize) } else { 1 << (64 - width) };
        let mut filter = Rsqf::with_slots(slots, width).unwrap();
        filter.insert_many(&batch(0..filter.capacity() as u64)).unwrap();
        filter.contains_many(&queries, &mut found);
        let hits = found.iter().filter(|&&found| found).count() as f64;
        // The stated rate is that of keys whose fingerprints all differ, and some of these collide.
        let expected = -(-filter.false_positive_rate()).exp_m1() * queries.len() as f64;
        // Four standard deviations: of the queries, and of collisions among the keys themselves.
        let collisions = (filter.false_positive_rate() / filter.len() as f64).sqrt() * expected;
        let error = 4.0 * (expected.sqrt() + collisions) + 1.0;
        assert!((hits - expected).abs() <= error, "{hits} and not {expected} at {width} bits");
    }
}

#[test]
fn every_way_to_build_gives_the_same_bytes() {
    let words = [words(30_000), words(50)].concat();
    let mut inserted = Rsqf::new(words.len(), 0.01).unwrap();
    inserted.insert_many(&words).unwrap();
    let mut hashes: Vec<_> = words.iter().map(|word| inserted.hash(word)).collect();
    let mut bulk = BulkBuilder::new(0.01);
    words.iter().for_each(|word| bulk.push(word).unwrap());
    let unsorted = Rsqf::from_keys(&hashes, 0.01);
    assert_says(Rsqf::builder(0, 0.01).build_from_sorted_hashes(&hashes), &["ascending"]);
    hashes.sort_unstable();
    let sorted = Rsqf::builder(0, 0.01).build_from_sorted_hashes(&hashes);
    for built in [Rsqf::from_keys(&words, 0.01), bulk.build(), unsorted, sorted] {
        assert!(built.unwrap().to_bytes() == inserted.to_bytes());
    }
    assert!(Rsqf::from_keys([0u8; 0], 0.01).unwrap().is_empty());
}

#[test]
fn a_bulk_build_sorts_hashes_that_are_not_mixed() {
    let patterns: [fn(u64) -> u64; 4] =
        [|i| i, |i| !i, |i| (i % 3) << 62 | (i / 3000), |i| i.reverse_bits()];
    for pattern in patterns {
        let mut hashes: Vec<u64> = (0..70_000).map(pattern).collect();
        Random(4).shuffle(&mut hashes);
        let filter = Rsqf::from_keys(uniforms(&hashes), 70_000.0 / 2f64.powi(64)).unwrap();
        hashes.sort_unstable();
        assert!(
            filter.validate().is_ok() && filter.fingerprints().map(|one| one.to_bits()).eq(hashes)
        );
    }
}
