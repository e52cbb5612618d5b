//! `rsqf_scalable`.

use crate::calls::*;
use crate::filter::Filter;
use rsqf::{ScalableRsqf, ScalableRsqfSet, ScalableRsqfView};

/// A membership filter or a set with no capacity, or a view of a stored one. It is Rust's `ScalableRsqf`
/// or `ScalableRsqfSet`.
///
/// Merging a part, from `empty_like`, is as good as inserting its keys, however many parts come. Any other
/// filter brings its own rate, and is taken while the promise has room for that.
///
/// In its `rsqf_info`, `capacity` is the room in its tables now, and `fingerprint_bits` is their
/// longest, or 0 if it has none.
pub enum Scalable {
    Owned(ScalableRsqf),
    Set(ScalableRsqfSet),
    View(ScalableRsqfView<'static>, Lent),
}

export! { "rsqf_scalable";
    /// An empty filter whose false-positive rate stays below the one given, however many keys are
    /// inserted. It takes 2^40, or as many as 64-bit hashes allow at that rate.
    fn new(false_positive_rate: f64, out: Option<&mut MaybeUninit<*mut Scalable>>) -> Status {
        create([], out, || Ok(Scalable::Owned(ScalableRsqf::new(false_positive_rate)?)))
    }

    /// `new` for keys that repeat and stay. A set takes each key once, and cannot remove.
    fn new_set(false_positive_rate: f64, out: Option<&mut MaybeUninit<*mut Scalable>>) -> Status {
        create([], out, || Ok(Scalable::Set(ScalableRsqfSet::new(false_positive_rate)?)))
    }

    /// `new` with a seed. Only equal seeds merge.
    fn new_with(false_positive_rate: f64, seed: u64, out: Option<&mut MaybeUninit<*mut Scalable>>) -> Status {
        let settings = ScalableRsqf::builder(false_positive_rate).seed(seed);
        create([], out, || Ok(Scalable::Owned(settings.build()?)))
    }

    /// `merge` for an `rsqf_filter`.
    fn merge_filter(filter: Option<&mut Scalable>, other: Option<&Filter>) -> Status {
        guard(|| change!(Scalable, filter, |filter| Ok(filter.merge_rsqf(required(other, "other")?.as_view())?)))
    }
}

membership_calls!("rsqf_scalable", Scalable, ScalableRsqfSet);
info_calls!("rsqf_scalable", Scalable, |filter| Info {
    capacity: filter.tables().map(|table| table.capacity() as u64).sum(),
    max_capacity: filter.max_capacity() as u64,
    seed: filter.seed(),
    fingerprint_bits: filter.tables().next().map_or(0, |table| table.fingerprint_bits().into()),
    false_positive_rate: filter.false_positive_rate(),
    promised_rate: filter.promised_rate(),
    ..Info::new(filter.len(), filter.len() as u128, filter.memory_bytes(), filter.stored_len())
});
room_calls!("rsqf_scalable", Scalable);
rate_calls!("rsqf_scalable", Scalable);
merging_calls!("rsqf_scalable", Scalable);
intersection_call!("rsqf_scalable", Scalable);
storage_calls!("rsqf_scalable", Scalable, ScalableRsqf, ScalableRsqfView, to_scalable);
