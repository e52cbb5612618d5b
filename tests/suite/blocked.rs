//! What is particular to `BlockedRsqf`: its lines, its spill and its sizes.

use crate::support::assert_says;
use rsqf::{Backend, BlockedRsqf, BlockedRsqfView, Error, Rsqf};
use rsqf_kernel::lines::Sizes;
use rsqf_tests::filter::Reading;
use rsqf_tests::filter::{uniform, uniforms};
use rsqf_tests::keys::Random;
use rsqf_tests::program::Via;

/// Lines of bytes, and two wider kinds.
const RATES: [f64; 3] = [0.01, 0.001, 1e-6];

fn holding(capacity: usize, rate: f64, hashes: &[u64]) -> BlockedRsqf {
    let mut filter = BlockedRsqf::new(capacity, rate).unwrap();
    filter.insert_many(uniforms(hashes)).unwrap();
    filter
}

#[track_caller]
fn assert_has(filter: &BlockedRsqf, hashes: &[u64]) {
    filter.validate().unwrap();
    assert_eq!(filter.len(), hashes.len());
    assert!(hashes.iter().all(|&hash| filter.contains(uniform(hash))));
    assert!(!filter.count_batch(hashes, Via::Hashes).contains(&0));
}

#[test]
fn it_answers_as_the_other_layout_does() {
    let (hashes, others) = (Random(1).words(30_000), Random(2).words(30_001));
    for rate in RATES {
        let (mut filter, mut twin) =
            (holding(30_000, rate, &hashes), Rsqf::new(30_000, rate).unwrap());
        twin.insert_many(uniforms(&hashes)).unwrap();
        let expected = twin.count_batch(&others, Via::Hashes);
        for backend in Backend::available() {
            filter.set_backend(backend).unwrap();
            assert_has(&filter, &hashes);
            assert_eq!(filter.count_batch(&others, Via::Hashes), expected, "{backend}");
        }
        assert!(filter.to_rsqf().unwrap().to_bytes() == twin.to_bytes());
        assert!(BlockedRsqf::from_rsqf(&twin).unwrap().to_bytes() == filter.to_bytes());
        assert_says(Rsqf::from_bytes(&filter.to_bytes()), &["BlockedRsqf"]);
    }
}

#[test]
fn the_bytes_follow_from_the_contents() {
    // Half are crowded, so that the spill grows and must be stored small again.
    let mut hashes = Random(1).words(4000);
    hashes[..2000].iter_mut().for_each(|hash| *hash >>= 4);
    let (kept, passing) = (&hashes[1800..], &hashes[..1800]);
    for rate in RATES {
        let expected = holding(4000, rate, kept).to_bytes();
        let mut sorted = kept.to_vec();
        sorted.sort_unstable();
        let built =
            BlockedRsqf::builder(4000, rate).build_from_sorted_hashes(uniforms(&sorted)).unwrap();
        assert!(
            built.to_bytes() == expected && holding(4000, rate, &sorted).to_bytes() == expected
        );
        sorted.reverse();
        assert!(holding(4000, rate, &sorted).to_bytes() == expected);
        let mut thinned = holding(4000, rate, &hashes);
        assert_eq!(thinned.remove_many(uniforms(passing)), passing.len());
        assert!(thinned.to_bytes() == expected);
    }
}

#[test]
fn a_full_load_fits_in_one_line() {
    for (rate, end) in RATES.into_iter().zip([0, u64::MAX, 1 << 63]) {
        // There are fewer than 128 lines.
        let hashes: Vec<u64> = Random(1).words(2000).iter().map(|hash| hash >> 8 ^ end).collect();
        let mut filter = holding(2000, rate, &hashes);
        assert_has(&filter, &hashes);
        assert!(matches!(filter.insert(uniform(1)), Err(Error::Full { .. })));
        assert_eq!(BlockedRsqfView::new(&filter.to_bytes()).unwrap().len(), 2000);
        for (gone, &hash) in hashes.iter().enumerate() {
            assert!(filter.remove(uniform(hash)));
            if gone % 500 == 0 {
                assert_has(&filter, &hashes[gone + 1..]);
            }
        }
        assert!(filter.to_bytes() == holding(2000, rate, &[]).to_bytes());
    }
}

#[test]
fn one_key_has_up_to_1024_copies() {
    for rate in RATES {
        let others = Random(1).words(3000);
        let mut filter = holding(5000, rate, &others);
        (0..1024).for_each(|_| filter.insert("hot").unwrap());
        let before = filter.to_bytes();
        assert!(matches!(filter.insert("hot"), Err(Error::TooManyCopies { .. })));
        assert!(filter.to_bytes() == before);
        assert_eq!(std::iter::from_fn(|| filter.remove("hot").then_some(())).count(), 1024);
        assert_has(&filter, &others);
    }
}

#[test]
fn ten_turnovers_at_full_capacity_take_no_more_memory() {
    for (capacity, rate) in [(300, 0.01), (50_000, 0.01), (20_000, 0.001), (20_000, 1e-6)] {
        let hashes = Random(1).words(11 * capacity);
        let mut filter = holding(capacity, rate, &hashes[..capacity]);
        let memory = BlockedRsqf::new(capacity, rate).unwrap().memory_bytes();
        for (&old, &new) in hashes.iter().zip(&hashes[capacity..]) {
            assert!(filter.remove(uniform(old)));
            filter.insert(uniform(new)).unwrap();
        }
        assert_has(&filter, &hashes[10 * capacity..]);
        assert_eq!(filter.memory_bytes(), memory);
    }
}

#[test]
fn memory_is_as_the_manual_says() {
    let bits = |bytes: usize, keys: usize| 8.0 * bytes as f64 / keys as f64;
    for keys in (0..24).map(|step| (200_000.0 * 1.03f64.powi(step)) as usize) {
        for rate in [0.2, 0.03, 0.01, 0.005, 0.002, 0.001, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6] {
            let ours = bits(BlockedRsqf::new(keys, rate).unwrap().memory_bytes(), keys);
            let twin = bits(Rsqf::new(keys, rate).unwrap().memory_bytes(), keys);
            let limit = if rate >= 0.01 { 12.0 } else { twin + 2.5 };
            assert!(ours <= limit, "{keys} keys at {rate}: {ours} bits, against {twin}");
        }
    }
}

#[test]
fn every_fingerprint_length_has_sizes() {
    for bits in 8..=64 {
        for keys in [1, 60, 61, 1000, 100_000, 20_000_000] {
            let sizes = Sizes::new(keys, bits).unwrap_or_else(|| panic!("{keys} of {bits} bits"));
            assert!(sizes.spill_for(keys).is_some() && sizes.layout.lines() <= keys + 1);
        }
    }
}
