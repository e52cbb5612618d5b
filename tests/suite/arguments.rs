//! Bad arguments get an error that names them, from every type that takes them.

use crate::support::assert_says;
use cqf::{Cqf, ExactCqf, SyncCqf, SyncExactCqf};
use rsqf::{Backend, Error, Rsqf, SyncRsqf};
use rsqf_tests::filter::uniforms;

type Constructor = fn(usize, f64) -> Result<(), Error>;

const CONSTRUCTORS: [(&str, Constructor); 6] = [
    ("capacity", |n, rate| Rsqf::new(n, rate).map(drop)),
    ("capacity", |n, rate| SyncRsqf::new(n, rate).map(drop)),
    ("capacity", |n, rate| Rsqf::builder(n, rate).bulk().build().map(drop)),
    ("distinct_keys", |n, rate| Cqf::new(n, rate).map(drop)),
    ("distinct_keys", |n, rate| SyncCqf::new(n, rate).map(drop)),
    ("distinct_keys", |n, rate| Cqf::builder(n, rate).bulk().build().map(drop)),
];

const TOO_MANY: [usize; 2] = [usize::MAX, 1 << if usize::BITS == 64 { 50 } else { 30 }];

#[test]
fn rates() {
    for rate in [f64::NAN, 0.0, 1.0, 2.0, -0.5, f64::INFINITY, 1e-18, f64::MIN_POSITIVE] {
        for (_, new) in CONSTRUCTORS {
            assert_says(new(1000, rate), &["false_positive_rate"]);
        }
        assert_says(Rsqf::from_keys(0..1000, rate), &["false_positive_rate"]);
        assert_says(Cqf::from_keys(0..1000, rate), &["false_positive_rate"]);
    }
    for (_, new) in CONSTRUCTORS {
        [0.999, 1e-16].into_iter().for_each(|rate| new(1000, rate).unwrap());
    }
}

#[test]
fn capacities() {
    for n in TOO_MANY {
        CONSTRUCTORS.iter().for_each(|(name, new)| assert_says(new(n, 0.01), &[name, "at most"]));
        assert_says(ExactCqf::new(64, n), &["distinct_keys"]);
        assert_says(SyncExactCqf::new(64, n), &["distinct_keys"]);
        assert_says(Rsqf::builder(1, 0.01).grow_to(n).build(), &["grow_to"]);
        assert_says(Cqf::builder(1, 0.01).grow_to(n).build(), &["grow_to"]);
        assert_says(Rsqf::with_slots(n, 8), &["slots"]);
        assert_says(Rsqf::new(1, 1e-15).unwrap().resize(n), &["capacity"]);
        assert_says(ExactCqf::new(64, 1).unwrap().resize(n), &["capacity"]);
    }
    assert_says(Rsqf::builder(100, 0.01).grow_to(99).build(), &["grow_to", "100"]);
    assert_says(Rsqf::builder(100, 0.01).grow_to(99).bulk().build(), &["grow_to", "100"]);
    assert_says(ExactCqf::builder(20, 100).grow_to(99).build_sync(), &["grow_to", "100"]);
}

/// 2^46 keys are allowed, but at this rate they need more bytes than an address space has.
#[test]
#[cfg(target_pointer_width = "64")]
fn a_failed_allocation_is_an_error() {
    CONSTRUCTORS.iter().for_each(|(_, new)| assert_says(new(1 << 46, 1e-5), &["cannot allocate"]));
    assert_says(ExactCqf::new(64, 1 << 46), &["cannot allocate"]);
    assert_says(Rsqf::from_keys(0..1u64 << 60, 0.1), &["cannot allocate"]);

    let mut filter = Rsqf::from_keys([1], 1e-19).unwrap();
    filter.set_rate(0.1).unwrap();
    let before = filter.to_bytes();
    assert_says(filter.resize(1 << 46), &["cannot allocate"]);
    assert_eq!(filter.to_bytes(), before);
}

#[test]
fn widths() {
    for width in [0, 1, 59, 65, u32::MAX] {
        assert_says(Rsqf::with_slots(64, width), &["remainder_bits", "58"]);
        assert_says(Cqf::with_slots(64, width), &["remainder_bits", "58"]);
    }
    assert_says(Rsqf::with_slots(1024, 55), &["remainder_bits", "54"]);
    assert_says(Rsqf::with_slots(0, 8), &["slots"]);
    for bits in [0, 65, u32::MAX] {
        assert_says(ExactCqf::new(bits, 10), &["key_bits"]);
        assert_says(SyncExactCqf::new(bits, 10), &["key_bits"]);
        assert_says(ExactCqf::from_keys(bits, [0]), &["key_bits"]);
    }
}

#[test]
fn a_key_that_is_too_long_is_never_taken_for_its_low_bits() {
    let (long, mut counts) = (256 + 7, [9; 2]);
    let mut map = ExactCqf::from_keys(8, [7]).unwrap();
    let shared = SyncExactCqf::from_exact_cqf(&map).unwrap();
    for result in [
        map.add(long, 1).map(drop),
        map.set(long, 0),
        map.add_many(&[1, long]),
        map.add_counts(&[(1, 1), (long, 1)]),
        ExactCqf::from_keys(8, [long]).map(drop),
        shared.add(long, 1).map(drop),
        shared.set(long, 0),
        shared.add_many(&[1, long]),
    ] {
        assert_says(result, &["263", "2^8"]);
    }
    map.remove_many(&[long]);
    shared.remove_many(&[long]);
    assert_eq!([map.remove(long, 1), map.count(long)], [0, 0]);
    assert_eq!([shared.remove(long, 1), shared.count(long)], [0, 0]);
    map.count_many(&[7, long], &mut counts);
    assert_eq!((counts, map.total()), ([1, 0], 1));
    shared.count_many(&[long, 7], &mut counts);
    assert_eq!((counts, shared.total()), ([0, 1], 1));
}

#[test]
fn back_ends() {
    let mut filter = Rsqf::new(1, 0.1).unwrap();
    for name in ["portable", "popcnt", "avx2", "avx2-bmi2", "avx512", "neon"] {
        let (backend, before): (Backend, _) = (name.parse().unwrap(), filter.backend());
        if Backend::available().any(|available| available == backend) {
            filter.set_backend(backend).unwrap();
            assert_eq!(filter.backend().to_string(), name);
        } else {
            assert_says(filter.set_backend(backend), &[name]);
            assert_eq!(filter.backend(), before);
        }
    }
    assert_says("sse9".parse::<Backend>(), &["sse9", "portable"]);
}

#[test]
fn slices_of_unequal_length_panic_with_both_lengths() {
    let calls: [fn(); _] = [
        || Rsqf::new(9, 0.1).unwrap().contains_many(uniforms(&[0; 3]), &mut [false; 2]),
        || Rsqf::new(9, 0.1).unwrap().contains_many(&[0; 3], &mut [false; 2]),
        || Rsqf::new(9, 0.1).unwrap().par_contains_many(&[0; 3], &mut [false; 2]),
        || SyncRsqf::new(9, 0.1).unwrap().contains_many(&[0; 3], &mut [false; 2]),
        || Cqf::new(9, 0.1).unwrap().count_many(uniforms(&[0; 3]), &mut [0; 2]),
        || SyncCqf::new(9, 0.1).unwrap().count_many(&[0; 3], &mut [0; 2]),
        || ExactCqf::new(9, 9).unwrap().count_many(&[0; 3], &mut [0; 2]),
    ];
    for call in calls {
        let message = std::panic::catch_unwind(call).map_err(|p| *p.downcast::<String>().unwrap());
        assert_says(message, &["3 keys", "not 2"]);
    }
}

#[test]
fn a_seed_stays_out_of_errors_and_debug_output() {
    const SEED: u64 = 987_654_321;
    let builder = Rsqf::builder(10, 0.01).seed(SEED);
    let filter = builder.build().unwrap();
    let error = Rsqf::new(10, 0.01).unwrap().merge(&filter).unwrap_err();
    let counting = (Cqf::builder(10, 0.01).seed(SEED), ExactCqf::builder(8, 0).seed(SEED));
    let text = format!("{builder:?} {filter:?} {error:?} {error} {counting:?}");
    assert!(text.contains("seed") && !text.contains(&SEED.to_string()), "{text}");
}
