//! One filter on every back end, beside its reference.

use crate::filter::{Facts, Filter, Reading};
use crate::program::Via;
use crate::reference::{Multiset, Refusal};
use rsqf::Error;
use std::fmt::Debug;

/// Filters that must hold what the reference does, in the same bytes.
#[derive(Clone)]
pub struct Lockstep<F> {
    /// One for each of [`backends`](crate::backends), in that order.
    pub filters: Vec<F>,
    /// What they hold.
    pub reference: Multiset,
}

impl<F: Filter> Lockstep<F> {
    /// Copies of `filter`, and a reference with its contents.
    pub fn new(filter: F) -> Self {
        let reference = Multiset::of(F::KIND, filter.facts().bits, filter.entries()).unwrap();
        let on = |backend| {
            let mut copy = filter.clone();
            copy.use_backend(backend);
            copy
        };
        Lockstep { filters: crate::backends().map(on).collect(), reference }
    }

    /// Makes a call on every filter, and demands the `expected` outcome.
    #[track_caller]
    pub fn expect<T: Debug + PartialEq>(
        &mut self,
        expected: Result<T, Refusal>,
        call: impl Fn(&mut F) -> Result<T, Error>,
    ) {
        for filter in &mut self.filters {
            assert_eq!(call(filter).map_err(Refusal::from), expected, "{filter:?}");
        }
    }

    /// Replaces every filter with what `make` makes of it, unless that must fail.
    #[track_caller]
    pub fn replace(
        &mut self,
        expected: Result<Multiset, Refusal>,
        make: impl Fn(&F) -> Result<F, Error>,
    ) {
        let outcome = expected.map(|reference| self.reference = reference);
        self.expect(outcome, |filter| make(filter).map(|made| *filter = made));
    }

    /// Demands equal bytes of all, and validates and reads out the one whose `turn` it is.
    pub fn check(&self, turn: usize) {
        let filter = &self.filters[turn % self.filters.len()];
        filter.check().unwrap_or_else(|error| panic!("{filter:?}: {error}"));
        assert!(filter.entries().into_iter().eq(self.reference.entries()), "{filter:?}: contents");

        let (bytes, facts, reference) = (filter.bytes(), filter.facts(), &self.reference);
        let stated = (facts.keys, facts.total, facts.bits, facts.stored_len);
        assert_eq!(stated, (reference.keys(), reference.total(), reference.bits, bytes.len()));
        assert!((facts.rate - reference.rate()).abs() <= 1e-9 * facts.rate, "{facts:?}");
        assert!(facts.keys <= facts.capacity && facts.capacity <= facts.max_capacity, "{facts:?}");
        for (other, backend) in self.filters.iter().zip(crate::backends()) {
            assert_eq!(other.facts(), Facts { backend, ..facts });
            assert!(other.bytes() == bytes, "{other:?} and {filter:?} differ in their bytes");
        }
    }

    /// Asks every filter, and a view of it at an odd address, one by one and in a batch.
    pub fn look(&self, hashes: &[u64], via: Via) {
        let expected: Vec<u64> = hashes.iter().map(|&hash| self.reference.answer(hash)).collect();
        let file = [&[0][..], &self.filters[0].bytes()].concat();
        let mut view = F::view(&file[1..]).unwrap();
        for filter in &self.filters {
            view.use_backend(filter.facts().backend);
            assert_eq!(view.facts(), filter.facts());
            assert!(view.entries().into_iter().eq(self.reference.entries()), "{filter:?}: view");
            for (name, reader) in [("filter", filter as &dyn Reading), ("view", &*view)] {
                let batch = reader.count_batch(hashes, via);
                for ((&hash, &expected), in_batch) in hashes.iter().zip(&expected).zip(batch) {
                    let answers = (reader.count_one(hash), in_batch);
                    assert_eq!(answers, (expected, expected), "{hash:#x} in {name} {filter:?}");
                }
            }
        }
    }
}
