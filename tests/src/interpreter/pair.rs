//! The steps that use a second filter.

use super::{LARGE, Lockstep, rate_near};
use crate::filter::{Call, Filter, Kind};
use crate::program::{Op, PairOp};
use crate::reference::{Multiset, Refusal};

impl<F: Filter> Lockstep<F> {
    pub(super) fn pair_step(&mut self, op: &PairOp, second: &mut Self) {
        let (other, file) = (&second.filters[0], second.filters[0].bytes());
        assert_eq!(self.filters[0] == *other, self.reference == second.reference);
        if let Some(product) = self.filters[0].product(other) {
            let expected = self.reference.inner_product(&second.reference);
            assert_eq!(product.map_err(Refusal::from), expected);
        }
        let (before, theirs) = (self.filters[0].facts(), &second.reference);
        let keeps_room = |this: &Self| {
            let after = this.filters[0].facts();
            assert_eq!(after.max_capacity, before.max_capacity.max(after.keys));
            assert!(after.capacity >= before.capacity || after.bits < before.bits, "{after:?}");
        };
        match *op {
            PairOp::Start(shape, keys) => {
                *second = std::mem::replace(self, Lockstep::new(F::start(shape)));
                self.step(&Op::Insert(keys), second);
            }
            PairOp::Copy => *second = self.clone(),
            PairOp::Swap => std::mem::swap(self, second),
            PairOp::Combine(combination) => {
                let expected = self.reference.combine(theirs, combination);
                self.replace(expected, |filter| filter.combine_with(&file, combination));
            }
            PairOp::UnionWith(twice, form) => {
                let expected = self.reference.united(theirs, before.max_capacity);
                let files = &[&file[..]; 2][..1 + usize::from(twice)];
                self.call(expected, Call::UnionWith(files), form);
                keeps_room(self);
            }
            // The rest multiply the keys.
            _ if before.slots + other.facts().slots > LARGE => {}
            PairOp::Merge(form) => {
                self.call(self.reference.merge(theirs), Call::Merge(&file), form);
            }
            PairOp::MergeWithin(..) if F::KIND == Kind::Exact => {}
            PairOp::MergeWithin(bits, form) => {
                let rate = rate_near(bits);
                let expected = self.reference.merge_within(theirs, before.max_capacity, rate);
                self.call(expected, Call::MergeWithin(&file, rate), form);
                keeps_room(self);
            }
            PairOp::Merged(times) => {
                let len = 1 + usize::from(times % 5);
                let mut references = vec![theirs; len];
                references[0] = &self.reference;
                self.replace(Multiset::merged(&references), |filter| {
                    let (own, mut files) = (filter.bytes(), vec![&file[..]; len]);
                    files[0] = &own;
                    F::merge_files(&files, filter.facts().backend)
                });
            }
            PairOp::Feed(order, in_batch) => {
                let mut entries = other.entries();
                if F::KIND == Kind::Membership {
                    entries =
                        entries.iter().flat_map(|&(hash, n)| vec![(hash, 1); n as usize]).collect();
                }
                self.add(&order.arrange(&entries), in_batch);
            }
        }
    }
}
