//! The `serde` and `rayon` features.

use crate::support::{assert_says, batch, on_each_kind};
use cqf::{Cqf, ExactCqf};
use rsqf::Rsqf;
use rsqf_tests::filter::{Filter, Type};
use rsqf_tests::keys::Random;
use rsqf_tests::program::Shape;
use serde::{Serialize, de::DeserializeOwned};

/// A filter of so many `slots`, over half full.
fn filled<F: Filter>(of: Type, slots: usize) -> F {
    let mut filter = of.start(Shape::new(slots, 9, false));
    Random(9)
        .words(slots * 7 / 9)
        .into_iter()
        .for_each(|hash| _ = filter.add_one(hash, 1).unwrap());
    *(filter as Box<dyn std::any::Any>).downcast().unwrap()
}

#[test]
fn serde_carries_the_file_format() {
    fn check<F: Filter + PartialEq + Serialize + DeserializeOwned>(of: Type) {
        let filter: F = filled(of, 192);
        let mut binary = postcard::to_allocvec(&filter).unwrap();
        assert!(binary.ends_with(&filter.bytes()));
        assert_eq!(postcard::from_bytes::<F>(&binary).unwrap(), filter);
        binary[100] ^= 1;
        assert!(postcard::from_bytes::<F>(&binary).is_err());

        let json = serde_json::to_string(&filter).unwrap();
        assert_eq!(serde_json::from_reader::<_, F>(json.as_bytes()).unwrap(), filter);
        assert_says(serde_json::from_str::<F>("[1, 2, 3]"), &["not an rsqf filter"]);
    }
    on_each_kind!(check);

    let filter = Rsqf::from_keys(0..10, 0.01).unwrap();
    assert_eq!(postcard::to_allocvec(&filter.as_view()), postcard::to_allocvec(&filter));
}

#[test]
fn a_view_borrows_from_what_serde_reads() {
    let stored = postcard::to_allocvec(&(7u8, Rsqf::from_keys(0..10_000, 0.01).unwrap())).unwrap();
    let used = allocation_counter::measure(|| {
        let (number, view): (u8, rsqf::RsqfView<'_>) = postcard::from_bytes(&stored).unwrap();
        assert!(number == 7 && (0..10_000).all(|key| view.contains(key)));
    });
    assert_eq!(used.count_total, 0);
}

/// ciborium lends at most 4 KiB of bytes, and hands over more only to a caller that takes them.
#[test]
fn a_large_filter_comes_back_through_a_format_that_streams() {
    fn check<F: Filter + PartialEq + Serialize + DeserializeOwned>(of: Type) {
        let (filter, mut cbor) = (filled::<F>(of, 8192), Vec::new());
        ciborium::into_writer(&filter, &mut cbor).unwrap();
        assert!(cbor.len() > 8192);
        assert_eq!(ciborium::from_reader::<F, _>(&cbor[..]).unwrap(), filter);
    }
    on_each_kind!(check);
}

#[test]
fn rayon_gives_the_same_bytes_and_answers_at_any_thread_count() {
    let (keys, queries) = ([batch(0..70_000), batch(0..9000)].concat(), batch(50_000..100_001));
    let filter = Rsqf::from_keys(&keys, 0.01).unwrap();
    let counts = Cqf::from_keys(&keys, 0.01).unwrap();
    let exact = ExactCqf::from_keys(17, keys.iter().copied()).unwrap();
    let hashes: Vec<_> = queries.iter().map(|key| filter.hash(key)).collect();
    let answers = |ask: &dyn Fn(&mut [u64])| {
        let mut answers = vec![9; queries.len()];
        ask(&mut answers);
        answers
    };
    for threads in [1, 2, 7] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            assert!(Rsqf::par_from_keys(&keys, 0.01).unwrap().to_bytes() == filter.to_bytes());
            assert!(Cqf::par_from_keys(&keys, 0.01).unwrap().to_bytes() == counts.to_bytes());
            assert!(ExactCqf::par_from_keys(17, &keys).unwrap().to_bytes() == exact.to_bytes());
            let seeded = Rsqf::builder(0, 0.01).seed(3).par_build_from_keys(&keys).unwrap();
            assert!(seeded.seed() == 3 && keys.iter().all(|key| seeded.contains(key)));

            let mut found = [false, true].map(|stale| vec![stale; queries.len()]);
            filter.par_contains_many(&queries, &mut found[0]);
            filter.as_view().par_contains_many(&hashes, &mut found[1]);
            let expected: Vec<_> = queries.iter().map(|key| filter.contains(key)).collect();
            assert!(found.iter().all(|found| *found == expected));

            let expected = answers(&|out| counts.count_many(&queries, out));
            assert!(answers(&|out| counts.par_count_many(&queries, out)) == expected);
            assert!(answers(&|out| counts.as_view().par_count_many(&hashes, out)) == expected);
            let expected = answers(&|out| exact.count_many(&queries, out));
            assert!(answers(&|out| exact.par_count_many(&queries, out)) == expected);
        });
    }
    assert_says(ExactCqf::par_from_keys(16, &keys), &["2^16"]);
}
