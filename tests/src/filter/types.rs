//! The types of filter: how each starts, and each way to open its file.

use super::{Filter, Reading, uniform};
use crate::keys::Random;
use crate::program::{Route, Shape};
use arbitrary::Arbitrary;
use cqf::{Cqf, CqfView, ExactCqf, ExactCqfView, SyncCqf, SyncExactCqf};
use rsqf::{
    BlockedRsqf, BlockedRsqfSet, BlockedRsqfView, Error, Rsqf, RsqfMap, RsqfMapView, RsqfSet,
    RsqfView,
};
use rsqf::{ScalableRsqf, ScalableRsqfSet, ScalableRsqfView, SyncRsqf, SyncRsqfSet};
use rsqf::{SyncBlockedRsqf, SyncBlockedRsqfSet};

/// What a filter keeps of a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Copies,
    Set,
    Pairs,
    Counts,
    Exact,
}

/// Which filter.
#[derive(Arbitrary, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Type {
    Rsqf,
    RsqfSet,
    BlockedRsqf,
    BlockedRsqfSet,
    ScalableRsqf,
    ScalableRsqfSet,
    RsqfMap,
    Cqf,
    ExactCqf,
}

/// The rates of scalable filters. The last two have room for only 1,844 and 18 keys.
const RATES: [f64; 8] = [0.01, 0.01, 0.01, 0.25, 0.001, 1e-13, 1e-16, 1e-18];

/// The rate that gives a builder fingerprints of `bits`, from 8 up, for `keys` that allow it.
pub(super) fn rate_for(keys: usize, bits: u32) -> f64 {
    keys.max(1) as f64 * 0.5f64.powi(bits as i32)
}

pub(super) fn boxed(filter: Result<impl Filter, Error>) -> Result<Box<dyn Filter>, Error> {
    filter.map(|filter| Box::new(filter) as _)
}

impl Type {
    /// Every type. The first six are for membership, and combine with each other.
    pub const ALL: [Type; 9] = [
        Type::Rsqf,
        Type::RsqfSet,
        Type::BlockedRsqf,
        Type::BlockedRsqfSet,
        Type::ScalableRsqf,
        Type::ScalableRsqfSet,
        Type::RsqfMap,
        Type::Cqf,
        Type::ExactCqf,
    ];

    /// What it keeps of a key.
    pub fn kind(self) -> Kind {
        match self {
            Type::Rsqf | Type::BlockedRsqf | Type::ScalableRsqf => Kind::Copies,
            Type::RsqfSet | Type::BlockedRsqfSet | Type::ScalableRsqfSet => Kind::Set,
            Type::RsqfMap => Kind::Pairs,
            Type::Cqf => Kind::Counts,
            Type::ExactCqf => Kind::Exact,
        }
    }

    /// Whether it has a list of tables.
    pub fn is_scalable(self) -> bool {
        matches!(self, Type::ScalableRsqf | Type::ScalableRsqfSet)
    }

    /// Whether its table is of lines.
    pub fn is_blocked(self) -> bool {
        matches!(self, Type::BlockedRsqf | Type::BlockedRsqfSet)
    }

    /// Whether it has a form that threads share.
    pub fn has_shared(self) -> bool {
        !self.is_scalable() && self != Type::RsqfMap
    }

    /// A filter of about this shape. It is empty, unless it is scalable and the shape is large.
    pub fn start(self, shape: Shape) -> Box<dyn Filter> {
        let (capacity, bits) = (shape.slots * 19 / 20, shape.slots.ilog2() + shape.width);
        let rate = rate_for(capacity, bits);
        let compact = || match shape.grows {
            true => Rsqf::builder(0, rate).grow_to(capacity).build(),
            false => Rsqf::with_slots(shape.slots, shape.width),
        };
        let started = match self {
            Type::Rsqf => boxed(compact()),
            Type::RsqfSet => boxed(compact().and_then(Rsqf::into_set)),
            Type::BlockedRsqf => boxed(compact().and_then(BlockedRsqf::from_rsqf)),
            Type::BlockedRsqfSet => boxed(compact().and_then(BlockedRsqfSet::from_rsqf)),
            Type::ScalableRsqf => boxed(scalable(shape)),
            Type::ScalableRsqfSet => boxed(scalable(shape).and_then(ScalableRsqf::into_set)),
            Type::RsqfMap => {
                let rate = rate_for(capacity, bits.min(64 - shape.value_bits));
                let builder = RsqfMap::builder(
                    if shape.grows { 0 } else { capacity },
                    rate,
                    shape.value_bits,
                );
                boxed(builder.grow_to(capacity).build())
            }
            Type::Cqf if shape.grows => boxed(Cqf::builder(0, rate).grow_to(capacity).build()),
            Type::Cqf => boxed(Cqf::with_slots(shape.slots, shape.width)),
            Type::ExactCqf => {
                // One that grows has no maximum, and keys as short as the width, so that all of them occur.
                let builder = match shape.grows {
                    true => ExactCqf::builder(shape.width - 1, 0),
                    false => ExactCqf::builder(bits, capacity).grow_to(2 * shape.slots),
                };
                boxed(builder.seed(0x0123_4567_89ab_cdef).build())
            }
        };
        started.unwrap()
    }

    /// The filter in `bytes`. A type with no shared form takes them as a slice for that route.
    pub fn load(self, bytes: &[u8], route: Route) -> Result<Box<dyn Filter>, Error> {
        macro_rules! load {
            ($owned:ident, $view:ident.$to:ident $(, $shared:ident.$to_plain:ident)?) => {
                boxed(match route {
                    Route::Stream => $owned::read_from(bytes).map_err(|error| error.downcast().unwrap()),
                    Route::View => $view::new(bytes)?.$to(),
                    Route::UnverifiedView => $view::new_unverified(bytes)?.$to(),
                    Route::Owner => { $view::from_owner_unverified(bytes.to_vec())?.clone() }.$to(),
                    $(Route::Shared => $shared::from_bytes(bytes)?.$to_plain(),)?
                    _ => $owned::from_bytes(bytes),
                })
            };
        }
        let may_grow =
            || BlockedRsqfView::new(bytes).is_ok_and(|view| view.capacity() < view.max_capacity());
        match self {
            Type::Rsqf => load!(Rsqf, RsqfView.to_rsqf, SyncRsqf.to_rsqf),
            Type::RsqfSet => load!(RsqfSet, RsqfView.to_set, SyncRsqfSet.to_rsqf),
            // Its shared form would take all its room at once.
            _ if self.is_blocked() && matches!(route, Route::Shared) && may_grow() => {
                self.load(bytes, Route::Slice)
            }
            Type::BlockedRsqf => {
                load!(BlockedRsqf, BlockedRsqfView.to_blocked_rsqf, SyncBlockedRsqf.to_blocked_rsqf)
            }
            Type::BlockedRsqfSet => {
                load!(BlockedRsqfSet, BlockedRsqfView.to_set, SyncBlockedRsqfSet.to_blocked_rsqf)
            }
            Type::ScalableRsqf => load!(ScalableRsqf, ScalableRsqfView.to_scalable),
            Type::ScalableRsqfSet => load!(ScalableRsqfSet, ScalableRsqfView.to_set),
            Type::RsqfMap => load!(RsqfMap, RsqfMapView.to_map),
            Type::Cqf => load!(Cqf, CqfView.to_cqf, SyncCqf.to_cqf),
            Type::ExactCqf => load!(ExactCqf, ExactCqfView.to_exact_cqf, SyncExactCqf.to_exact_cqf),
        }
    }

    /// A view of `bytes`.
    pub fn view(self, bytes: &[u8], verifies: bool) -> Result<Box<dyn Reading + '_>, Error> {
        macro_rules! view {
            ($view:ident) => {
                Box::new(if verifies { $view::new(bytes)? } else { $view::new_unverified(bytes)? })
            };
        }
        Ok(match self {
            Type::Rsqf | Type::RsqfSet => view!(RsqfView),
            Type::BlockedRsqf | Type::BlockedRsqfSet => view!(BlockedRsqfView),
            Type::ScalableRsqf | Type::ScalableRsqfSet => view!(ScalableRsqfView),
            Type::RsqfMap => view!(RsqfMapView),
            Type::Cqf => view!(CqfView),
            Type::ExactCqf => view!(ExactCqfView),
        })
    }
}

/// One that grows is a part. In a large one, merges have left the first rung room for about 40 keys.
fn scalable(shape: Shape) -> Result<ScalableRsqf, Error> {
    let rate = RATES[shape.width as usize % RATES.len()];
    let mut filter = ScalableRsqf::new(rate)?;
    if shape.grows {
        return filter.empty_like();
    } else if shape.slots >= 1024 && rate > 1e-15 {
        let first = 16 + (5.0 / rate).log2().ceil() as u32;
        let taken = (rate / 5.0 * 2f64.powi(first as i32)) as usize - 40;
        for (shorter, keys) in [(12, taken >> 12), (6, taken >> 6 & 63), (0, taken & 63)] {
            let hashes = Random(shorter.into()).words(keys).into_iter().map(uniform);
            filter.merge_rsqf(Rsqf::from_keys(hashes, rate_for(keys, first - shorter))?)?;
        }
    }
    Ok(filter)
}
