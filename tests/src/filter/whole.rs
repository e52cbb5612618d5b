//! The calls on a whole filter, which have one name in every type.

use super::Reading;
use super::blocked::ViaRsqf;
use crate::mixer::Mixer;
use crate::program::{Combination, Form, Route, Rule};
use cqf::{Cqf, CqfView, ExactCqf, ExactCqfView, SyncCqf, SyncExactCqf};
use rsqf::{Backend, BlockedRsqf, BlockedRsqfView, Error, Rsqf, RsqfView, SyncRsqf};
use std::fmt::Debug;

/// A call that rewrites a filter or changes its limits. Other filters come as files.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Call<'a> {
    Resize(usize),
    SetMax(usize),
    Reserve(usize),
    Shrink,
    Recount(Rule),
    Merge(&'a [u8]),
    UnionWith(&'a [&'a [u8]]),
    /// Not for exact filters, nor is the next.
    ShrinkToRate(f64),
    MergeWithin(&'a [u8], f64),
}

impl Call<'_> {
    fn has_files(self) -> bool {
        matches!(self, Call::Merge(_) | Call::UnionWith(_) | Call::MergeWithin(..))
    }
}

#[allow(missing_docs)]
pub trait Whole: Clone + Debug + Eq {
    fn load(bytes: &[u8], route: Route) -> Result<Self, Error>;
    fn view(bytes: &[u8]) -> Result<Box<dyn Reading + '_>, Error>;
    fn unverified_view(bytes: &[u8]) -> Result<Box<dyn Reading + '_>, Error>;
    fn streamed(&self) -> Vec<u8>;
    fn memory(&self) -> usize;
    fn call(&mut self, call: Call<'_>, form: Form) -> Result<(), Error>;
    fn empty(&mut self);
    fn blank(&self) -> Result<Self, Error>;
    /// Merges unverified views of `files`.
    fn merge_files(files: &[&[u8]], backend: Backend) -> Result<Self, Error>;
    /// Combines this filter with an unverified view of `file`.
    fn combine_with(&self, file: &[u8], combination: Combination) -> Result<Self, Error>;
}

/// Makes a [`Call`] on a filter of either form.
macro_rules! call {
    ($filter:ident, $view:ident, $call:ident, $recount:expr $(, $rate:ident)?) => {
        match $call {
            Call::Resize(capacity) => $filter.resize(capacity),
            Call::SetMax(capacity) => $filter.set_max_capacity(capacity),
            Call::Reserve(more) => $filter.reserve(more),
            Call::Shrink => $filter.shrink_to_fit(),
            Call::Recount(rule) => {
                let mut indices = 0..;
                $recount(&mut |hash, count| rule.count(indices.next().unwrap(), hash, count))
            }
            Call::Merge(file) => $filter.merge_all([$view::new_unverified(file)?]),
            Call::UnionWith(files) => {
                $filter.union_with(files.iter().map(|file| $view::new_unverified(file).unwrap()))
            }
            $(
                Call::ShrinkToRate($rate) => $filter.shrink_to_rate($rate),
                Call::MergeWithin(file, $rate) => {
                    $filter.merge_within($view::new_unverified(file)?, $rate)
                }
            )?
            #[allow(unreachable_patterns)]
            _ => panic!("an exact filter has no rate"),
        }
    };
}

/// Runs `$change` on the shared form of a filter, and converts that back.
macro_rules! shared {
    ($filter:ident as $shared:ident, $from:ident, $to:ident, |$name:ident| $change:expr) => {{
        let $name = $shared::$from($filter).unwrap();
        let result = $change;
        $name.validate().unwrap();
        *$filter = $name.$to().unwrap();
        let same = <Self as super::Filter>::BLOCKED || $name.to_bytes() == $filter.to_bytes();
        assert!(same, "a shared file is not its plain copy's");
        result
    }};
}

pub(super) use shared;

macro_rules! whole {
    (
        $owned:ident, $view:ident, $shared:ident, $shared_view:ident, $from:ident, $to:ident,
        |$filter:ident, $new:ident| $recount:expr $(, $rate:ident)?
    ) => {
        impl Whole for $owned {
            fn load(bytes: &[u8], route: Route) -> Result<Self, Error> {
                match route {
                    Route::Slice => Self::from_bytes(bytes),
                    Route::Stream => Self::read_from(bytes).map_err(|e| e.downcast().unwrap()),
                    Route::View => $view::new(bytes)?.$to(),
                    Route::UnverifiedView => $view::new_unverified(bytes)?.$to(),
                    Route::Owner => {
                        let clone = $view::from_owner_unverified(bytes.to_vec())?.clone();
                        clone.$to()
                    }
                    Route::Shared => $shared::from_bytes(bytes)?.$to(),
                }
            }

            fn view(bytes: &[u8]) -> Result<Box<dyn Reading + '_>, Error> {
                Ok(Box::new($view::new(bytes)?))
            }

            fn unverified_view(bytes: &[u8]) -> Result<Box<dyn Reading + '_>, Error> {
                Ok(Box::new($view::new_unverified(bytes)?))
            }

            fn streamed(&self) -> Vec<u8> {
                let mut bytes = Vec::new();
                self.write_to(&mut bytes).unwrap();
                bytes
            }

            fn memory(&self) -> usize {
                self.memory_bytes()
            }

            fn call(&mut self, call: Call<'_>, form: Form) -> Result<(), Error> {
                type New<'a> = &'a mut dyn FnMut(u64, u64) -> u64;
                let $filter = self;
                match form {
                    // The twin of a blocked filter could not read its files.
                    Form::Shared if !(<Self as super::Filter>::BLOCKED && call.has_files()) => {
                        shared!($filter as $shared, $from, $to, |twin| {
                            let $filter = &twin;
                            call!($filter, $shared_view, call, |$new: New| $recount $(, $rate)?)
                        })
                    }
                    _ => call!($filter, $view, call, |$new: New| $recount $(, $rate)?),
                }
            }

            fn empty(&mut self) {
                self.clear();
            }

            fn blank(&self) -> Result<Self, Error> {
                self.empty_like()
            }

            fn merge_files(files: &[&[u8]], backend: Backend) -> Result<Self, Error> {
                let views = files.iter().map(|file| $view::new_unverified(file));
                let mut views = views.collect::<Result<Vec<_>, _>>()?;
                views.iter_mut().for_each(|view| view.use_backend(backend));
                Self::merged(views)
            }

            fn combine_with(&self, file: &[u8], combination: Combination) -> Result<Self, Error> {
                let other = $view::new_unverified(file)?;
                match combination {
                    Combination::Union => self.union(other),
                    Combination::Intersection => self.intersection(other),
                    Combination::Difference => self.difference(other),
                    Combination::Without => self.without(other),
                }
            }
        }
    };
}

whole!(
    Rsqf,
    RsqfView,
    SyncRsqf,
    RsqfView,
    from_rsqf,
    to_rsqf,
    |filter, new| filter.retain(|hash| new(hash, 1) > 0),
    rate
);
whole!(
    BlockedRsqf,
    BlockedRsqfView,
    ViaRsqf,
    RsqfView,
    from_blocked,
    to_blocked_rsqf,
    |filter, new| filter.retain(|hash| new(hash, 1) > 0),
    rate
);
whole!(
    Cqf,
    CqfView,
    SyncCqf,
    CqfView,
    from_cqf,
    to_cqf,
    |filter, new| filter.map_counts(new),
    rate
);
whole!(
    ExactCqf,
    ExactCqfView,
    SyncExactCqf,
    ExactCqfView,
    from_exact_cqf,
    to_exact_cqf,
    |map, new| {
        let mixer = Mixer { bits: map.key_bits(), seed: map.seed() };
        map.map_counts(|key, count| new(mixer.hash(key), count))
    }
);
