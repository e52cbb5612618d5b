//! The promised sizes. `--nocapture` prints what was measured.

use crate::support::batch;
use allocation_counter::measure;
use cqf::{Cqf, ExactCqf, SyncCqf, SyncExactCqf};
use rsqf::{Rsqf, SyncRsqf};
use rsqf_core::shared::share_among;
use rsqf_tests::keys::Random;

/// What `make` returns, and the heap bytes that stay with it.
fn with_heap<T>(make: impl FnOnce() -> T) -> (T, usize) {
    let mut made = None;
    let kept = measure(|| made = Some(make())).bytes_current;
    (made.unwrap(), kept as usize)
}

#[test]
fn a_rate_of_1_percent_takes_at_most_10_8_bits_a_key() {
    // Fingerprints lengthen just past 1% of a power of two, and the slots pass one at 95% of it.
    let edges = (17..25).flat_map(|log| [(128u64 << log) / 100, (95 << log) / 100]);
    let edges = edges.flat_map(|edge| edge - 1..edge + 3).map(|capacity| capacity as usize);
    let steps = std::iter::successors(Some(100_000), |capacity| Some(capacity + capacity / 150));
    let bits = |capacity| {
        let (filter, heap) = with_heap(|| Rsqf::new(capacity, 0.01).unwrap());
        assert_eq!(filter.memory_bytes(), heap);
        8.0 * heap as f64 / capacity as f64
    };
    let worst = steps.take_while(|&n| n < 4_000_000).chain(edges).map(bits).fold(0.0, f64::max);
    println!("at most {worst:.2} bits a key");
    assert!(worst <= 10.8, "{worst}");
}

#[test]
fn a_thousand_keys_fit_in_1500_bytes() {
    let stored = |first| Rsqf::from_keys(first..first + 1000, 0.01).unwrap().to_bytes().len();
    let worst = (0..300).map(|i| stored(1000 * i)).max().unwrap();
    let overhead = Rsqf::with_slots(64, 8).unwrap().stored_len() - (17 + 64);
    println!("at most {worst} bytes, of which {overhead} are header and checksum");
    assert!(worst <= 1500 && overhead <= 80, "{worst} {overhead}");
}

/// Devroye's rejection method, for the exponent 1.5 and no largest rank.
fn zipf(random: &mut Random) -> u64 {
    let mut uniform = || ((random.word() >> 11) + 1) as f64 / (1u64 << 53) as f64;
    loop {
        let rank = uniform().powi(-2).floor();
        let (t, b) = ((1.0 + 1.0 / rank).sqrt(), std::f64::consts::SQRT_2);
        if uniform() * rank * (t - 1.0) / (b - 1.0) <= t / b {
            return rank as u64;
        }
    }
}

#[test]
fn a_zipf_stream_takes_at_most_24_bits_a_distinct_key() {
    let mut random = Random(8);
    let (filter, heap) = with_heap(|| {
        let mut filter = Cqf::new(94_000, 0.004).unwrap();
        (0..1 << 24).for_each(|_| _ = filter.add(zipf(&mut random), 1).unwrap());
        filter
    });
    let bits = 8.0 * heap as f64 / filter.distinct() as f64;
    println!("{bits:.2} bits for each of {} distinct keys", filter.distinct());
    assert!((90_000..94_000).contains(&filter.distinct()) && filter.memory_bytes() == heap);
    assert!(bits <= 24.0, "{bits}");
}

#[test]
#[ignore = "slow: fills many large filters"]
fn a_shared_filter_is_within_5_percent_of_a_plain_one() {
    let mut worst = 0f64;
    for (n, cores) in [(1_000_000, 64), (1_048_576, 1024), (1_342_177, 2), (1_992_294, 8)] {
        let keys = batch(0..n as u64);
        macro_rules! compare {
            ($empty:expr, $shared:ty, $fill:ident) => {
                let mut plain = $empty.unwrap();
                let make = || {
                    share_among(cores, &plain)
                        .inspect(|f: &$shared| f.$fill(&keys).unwrap())
                        .unwrap()
                };
                let (shared, heap) = with_heap(make);
                plain.$fill(&keys).unwrap();
                assert_eq!(shared.memory_bytes(), heap);
                worst = worst.max(heap as f64 / plain.memory_bytes() as f64);
            };
        }
        compare!(Rsqf::new(n, 0.01), SyncRsqf, insert_many);
        compare!(Cqf::new(n, 0.01), SyncCqf, add_many);
        compare!(ExactCqf::new(42, n), SyncExactCqf, add_many);
    }
    println!("at most {worst:.3} times the plain filter");
    assert!(worst <= 1.05, "{worst}");
}

#[test]
fn shared_lines_are_within_3_percent_of_plain_ones_and_stay_so() {
    for (n, rate, cores) in [(1_000_000, 0.01, 1024), (1 << 21, 0.004, 64), (1_000_000, 1e-6, 64)] {
        let plain = rsqf::BlockedRsqf::new(n as usize, rate).unwrap();
        let (shared, heap) = with_heap(|| share_among(cores, &plain).unwrap());
        let shared: rsqf::SyncBlockedRsqf = shared;
        for keys in [batch(0..n), batch(n..2 * n)] {
            shared.insert_many(&keys).unwrap();
            assert_eq!((shared.memory_bytes(), shared.remove_many(&keys)), (heap, keys.len()));
        }
        assert!(heap as f64 <= 1.03 * plain.memory_bytes() as f64, "{n} at {rate}: {heap}");
    }
}

#[test]
fn an_exact_map_grows_in_small_steps() {
    let mut map = ExactCqf::new(42, 0).unwrap();
    for key in 0..300_000 {
        map.add(key, 1).unwrap();
        assert!(key < 1000 || map.as_view().slots() < map.distinct() * 3 / 2, "{map:?}");
    }
}
