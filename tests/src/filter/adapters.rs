//! Each owned filter as a [`Filter`]: which families of calls it has, and what can be made of it.

use super::calls::*;
use super::reading::{each, mixer};
use super::types::{boxed, rate_for};
use super::{Call, Filter, Hashed, Make, Reading, Reply, Type, uniform, uniforms};
use crate::mixer::Mixer;
use crate::program::{Combination, Rule, Via, Way, relabel};
use cqf::{Cqf, CqfView, ExactCqf, ExactCqfView, SyncCqf, SyncExactCqf};
use rsqf::generic::Members;
use rsqf::{
    BlockedRsqf, BlockedRsqfSet, BlockedRsqfView, Error, Fingerprint, Operand, Rsqf, RsqfMap,
    RsqfMapView,
};
use rsqf::{
    RsqfSet, RsqfView, ScalableRsqf, ScalableRsqfSet, ScalableRsqfView, SyncRsqf, SyncRsqfSet,
};
use rsqf::{SyncBlockedRsqf, SyncBlockedRsqfSet};
use std::any::Any;

fn hashes(entries: &[(u64, u64)]) -> Vec<u64> {
    entries.iter().map(|entry| entry.0).collect()
}

/// A view of a file of either layout.
fn members(file: &[u8]) -> Result<Box<dyn Operand<Members> + '_>, Error> {
    match BlockedRsqfView::new_unverified(file) {
        Ok(view) => Ok(Box::new(view)),
        Err(_) => Ok(Box::new(RsqfView::new_unverified(file)?)),
    }
}

/// Each copy of each entry, descending.
fn copies(filter: &dyn Reading) -> impl Iterator<Item = u64> {
    filter.entries().into_iter().rev().flat_map(|(hash, copies)| (0..copies).map(move |_| hash))
}

/// Makes the call on the `$shared` form of `$filter`, and converts that back.
macro_rules! shared {
    ($filter:ident, $call:ident, $open:expr, [$($family:ident)*]) => {
        panic!("{:?} has no shared form", $filter)
    };
    ($filter:ident, $call:ident, $open:expr, $all:tt $shared:ident, $from:ident, $to:ident, $some:tt) => {
        shared!($filter, $call, $open, $some $shared, $from, $to)
    };
    ($filter:ident, $call:ident, $open:expr, [$($family:ident)*] $shared:ident, $from:ident, $to:ident) => {{
        fn run(twin: &$shared, call: &Call<'_>) -> Result<Reply, Error> {
            $($family!(twin, call, $open);)*
            panic!("{twin:?} has no such call")
        }
        let twin = $shared::$from(&*$filter).unwrap();
        let outcome = run(&twin, $call);
        twin.validate().unwrap();
        *$filter = twin.$to().unwrap();
        assert!(twin.to_bytes() == $filter.to_bytes(), "a shared file is not its plain copy's");
        outcome
    }};
}

macro_rules! filter {
    (
        $type:ident: $open:expr, [$($family:ident)*] $(shared as $shared:ident, $from:ident, $to:ident $(, with $some:tt)?;)?
        $(inner product by $product:ident;)?
        |$filter:ident| { $($make:pat => $made:expr,)* }
    ) => {
        impl Filter for $type {
            fn type_of(&self) -> Type {
                Type::$type
            }

            fn copy(&self) -> Box<dyn Filter> {
                Box::new(self.clone())
            }

            fn equals(&self, other: &dyn Filter) -> bool {
                (other as &dyn Any).downcast_ref::<Self>() == Some(self)
            }

            fn streamed(&self) -> Vec<u8> {
                let mut bytes = Vec::new();
                self.write_to(&mut bytes).map(|()| bytes).unwrap()
            }

            fn memory(&self) -> usize {
                self.memory_bytes()
            }

            fn call(&mut self, call: &Call<'_>) -> Result<Reply, Error> {
                $($family!(self, call, $open);)*
                panic!("{self:?} has no such call")
            }

            fn call_shared(&mut self, _call: &Call<'_>) -> Result<Reply, Error> {
                shared!(self, _call, $open, [$($family)*] $($shared, $from, $to $(, $some)?)?)
            }

            fn make(&self, make: &Make<'_>) -> Result<Box<dyn Filter>, Error> {
                let $filter = self;
                match *make {
                    Make::EmptyLike => boxed(self.empty_like()),
                    $($make => boxed($made),)*
                    _ => panic!("{self:?} makes no such filter"),
                }
            }

            fn product(&self, _file: &[u8]) -> Option<Result<u128, Error>> {
                None $(.or(Some($open(_file).and_then(|other| self.$product(other)))))?
            }
        }
    };
}

/// The merge of a filter and so many times another. `merge_to` must write the same.
macro_rules! merged {
    ($filter:ident, $open:expr, $other:ident, $times:ident) => {{
        let other = $open($other.file)?;
        let all = || [$filter as &dyn Operand<_>].into_iter().chain(vec![&other as _; $times]);
        let merged = Self::merged(all());
        let mut file = Vec::new();
        let error = Self::merge_to(&mut file, all()).err().map(|error| error.to_string());
        assert_eq!(error, merged.as_ref().err().map(Error::to_string));
        assert!(file == merged.as_ref().map_or(Vec::new(), Self::to_bytes));
        merged
    }};
}

macro_rules! rebuilt {
    ($filter:ident) => {{
        let mut bulk = Self::builder(0, rate_for($filter.len(), $filter.fingerprint_bits()))
            .seed($filter.seed())
            .bulk();
        copies($filter).try_for_each(|hash| bulk.push(uniform(hash))).and_then(|()| bulk.build())
    }};
}

filter! {
    Rsqf: members, [inserts removes retains sizes rates cuts common]
    shared as SyncRsqf, from_rsqf, to_rsqf;
    |filter| {
        Make::IntoSet => filter.clone().into_set(),
        Make::OtherLayout => BlockedRsqf::from_rsqf(filter),
        Make::Merged(other, times) => merged!(filter, members, other, times),
        Make::Combine(other, Combination::Intersection) => filter.intersection(members(other.file)?),
        Make::Combine(other, Combination::Difference) => filter.difference(members(other.file)?),
        Make::Rebuilt => rebuilt!(filter),
    }
}

filter! {
    RsqfSet: members, [marks inserts retains sizes rates cuts common]
    shared as SyncRsqfSet, from_rsqf, to_rsqf;
    |filter| {
        Make::OtherLayout => BlockedRsqfSet::from_rsqf(filter),
        Make::Merged(other, times) => merged!(filter, members, other, times),
        Make::Combine(other, Combination::Intersection) => filter.intersection(members(other.file)?),
        Make::Rebuilt => rebuilt!(filter),
    }
}

filter! {
    BlockedRsqf: members, [inserts removes retains sizes rates cuts common]
    shared as SyncBlockedRsqf, from_blocked_rsqf, to_blocked_rsqf, with [inserts removes retains rates clears];
    |filter| {
        Make::IntoSet => filter.clone().into_set(),
        Make::OtherLayout => filter.to_rsqf(),
        Make::Merged(other, times) => merged!(filter, members, other, times),
        Make::Combine(other, Combination::Intersection) => filter.intersection(members(other.file)?),
        Make::Combine(other, Combination::Difference) => filter.as_view().difference(members(other.file)?),
        Make::Rebuilt => rebuilt!(filter),
    }
}

filter! {
    BlockedRsqfSet: members, [marks inserts retains sizes rates cuts common]
    shared as SyncBlockedRsqfSet, from_blocked_rsqf, to_blocked_rsqf, with [marks inserts retains rates clears];
    |filter| {
        Make::OtherLayout => filter.to_rsqf(),
        Make::Merged(other, times) => merged!(filter, members, other, times),
        Make::Combine(other, Combination::Intersection) => filter.intersection(members(other.file)?),
        Make::Rebuilt => rebuilt!(filter),
    }
}

filter! {
    ScalableRsqf: ScalableRsqfView::new_unverified, [inserts removes rates plain_merges common]
    |filter| {
        Make::IntoSet => filter.clone().into_set(),
        Make::Combine(other, Combination::Intersection) => filter.intersection(ScalableRsqfView::new_unverified(other.file)?),
    }
}

filter! {
    ScalableRsqfSet: ScalableRsqfView::new_unverified, [marks inserts rates plain_merges common]
    |filter| {
        Make::Combine(other, Combination::Intersection) => filter.intersection(ScalableRsqfView::new_unverified(other.file)?),
    }
}

filter! {
    RsqfMap: RsqfMapView::new_unverified, [pairs sizes rates cuts common]
    |map| {
        Make::Merged(other, times) => merged!(map, RsqfMapView::new_unverified, other, times),
        Make::Rebuilt => {
            let (rate, bits) = (rate_for(map.len(), map.fingerprint_bits()), map.value_bits());
            let mut bulk = RsqfMap::builder(0, rate, bits).seed(map.seed()).bulk();
            copies(map).try_for_each(|hash| bulk.push(uniform(hash), hash % (1 << bits))).and_then(|()| bulk.build())
        },
    }
}

filter! {
    Cqf: CqfView::new_unverified, [counts sizes rates cuts common]
    shared as SyncCqf, from_cqf, to_cqf;
    inner product by inner_product;
    |filter| {
        Make::Merged(other, times) => merged!(filter, CqfView::new_unverified, other, times),
        Make::Combine(other, Combination::Intersection) => filter.intersection(CqfView::new_unverified(other.file)?),
        Make::Combine(other, Combination::Difference) => filter.difference(CqfView::new_unverified(other.file)?),
        Make::Rebuilt => {
            let rate = rate_for(filter.distinct(), filter.fingerprint_bits());
            let mut bulk = Cqf::builder(0, rate).seed(filter.seed()).bulk();
            filter.entries().iter().rev().try_for_each(|&(hash, n)| bulk.add(uniform(hash), n)).and_then(|()| bulk.build())
        },
    }
}

filter! {
    ExactCqf: ExactCqfView::new_unverified, [exact sizes common]
    shared as SyncExactCqf, from_exact_cqf, to_exact_cqf;
    inner product by inner_product;
    |map| {
        Make::Merged(other, times) => merged!(map, ExactCqfView::new_unverified, other, times),
        Make::Combine(other, combination) => {
            let other = ExactCqfView::new_unverified(other.file)?;
            match combination {
                Combination::Union => map.union(other),
                Combination::Intersection => map.intersection(other),
                Combination::Difference => map.difference(other),
                Combination::Without => map.without(other),
            }
        },
        Make::Rebuilt => ExactCqf::builder(map.key_bits(), 0).seed(map.seed()).build_from_counts(map),
    }
}
