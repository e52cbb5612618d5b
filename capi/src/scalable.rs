//! `rsqf_scalable`.

use crate::calls::*;
use crate::filter::Filter;
use crate::status::Result;
use rsqf::{RsqfView, ScalableRsqf, ScalableRsqfView};

/// A membership filter with no capacity, or a view of a stored one. It is Rust's `ScalableRsqf`.
///
/// In its `rsqf_info`, `capacity` is the room in its tables now, and `fingerprint_bits` is their
/// longest, or 0 if it has none.
pub enum Scalable {
    Owned(ScalableRsqf),
    View(ScalableRsqfView<'static>, Lent),
}

impl Scalable {
    /// Runs `combine` on the filter in `this`, and a view of the plain filter in `other`.
    fn with_filter<'a>(
        this: Option<&mut Self>,
        other: Option<&'a Filter>,
        combine: impl FnOnce(&mut ScalableRsqf, RsqfView<'a>) -> Result<(), rsqf::Error>,
    ) -> Status {
        guard(|| Ok(combine(Self::owned(this)?, required(other, "other")?.as_view())?))
    }
}

export! { "rsqf_scalable";
    /// An empty filter whose false-positive rate stays below the one given, however many keys are
    /// inserted. It takes 2^40, or as many as 64-bit hashes allow at that rate.
    fn new(false_positive_rate: f64, out: Option<&mut MaybeUninit<*mut Scalable>>) -> Status {
        create([], out, || Ok(Scalable::Owned(ScalableRsqf::new(false_positive_rate)?)))
    }

    /// `new` with a seed. Only equal seeds merge.
    fn new_with(false_positive_rate: f64, seed: u64, out: Option<&mut MaybeUninit<*mut Scalable>>) -> Status {
        let settings = ScalableRsqf::builder(false_positive_rate).seed(seed);
        create([], out, || Ok(Scalable::Owned(settings.build()?)))
    }

    /// An empty filter with this one's seed and promised rate.
    fn empty_like(filter: Option<&Scalable>, out: Option<&mut MaybeUninit<*mut Scalable>>) -> Status {
        create(held(&filter), out, || Ok(Scalable::Owned(Scalable::view(filter)?.empty_like()?)))
    }

    /// Removes every key, and frees the tables.
    fn clear(filter: Option<&mut Scalable>) -> Status {
        guard(|| Scalable::owned(filter).map(ScalableRsqf::clear))
    }

    /// Frees empty tables and the room in the others, in linear time.
    fn shrink_to_fit(filter: Option<&mut Scalable>) -> Status {
        guard(|| Ok(Scalable::owned(filter)?.shrink_to_fit()?))
    }

    /// Adds every copy in `other`, whatever its size and rate. It cuts no fingerprint, so the rates
    /// add, at worst. Fails if the seeds differ, or `other` is `filter` itself.
    fn merge(filter: *mut Scalable, other: *const Scalable) -> Status {
        // SAFETY: the header's rule on handles.
        unsafe { merge_all(filter, &other, 1) }
    }

    /// `merge` for `len` others.
    fn merge_all(filter: *mut Scalable, others: *const *const Scalable, len: usize) -> Status {
        // SAFETY: the header's rules on arrays and handles.
        unsafe { Scalable::combine(filter, others, len, |filter, views| filter.merge_all(views)) }
    }

    /// `merge` for an `rsqf_filter`.
    fn merge_filter(filter: Option<&mut Scalable>, other: Option<&Filter>) -> Status {
        Scalable::with_filter(filter, other, |filter, other| filter.merge_rsqf(other))
    }

    /// `merge_all` that leaves one copy of each fingerprint, in time linear in the keys of all. It is
    /// not for callers that remove.
    fn union_with(filter: *mut Scalable, others: *const *const Scalable, len: usize) -> Status {
        // SAFETY: the header's rules on arrays and handles.
        unsafe { Scalable::combine(filter, others, len, |filter, views| filter.union_with(views)) }
    }

    /// `union_with` for an `rsqf_filter`.
    fn union_with_filter(filter: Option<&mut Scalable>, other: Option<&Filter>) -> Status {
        Scalable::with_filter(filter, other, |filter, other| filter.union_with_rsqf([other]))
    }
}

membership_calls!("rsqf_scalable", Scalable);
info_calls!("rsqf_scalable", Scalable, |filter| Info {
    len: filter.len() as u64,
    capacity: filter.tables().map(|table| table.capacity() as u64).sum(),
    max_capacity: filter.max_capacity() as u64,
    total_low: filter.len() as u64,
    total_high: 0,
    memory_bytes: filter.memory_bytes() as u64,
    stored_len: filter.stored_len() as u64,
    seed: filter.seed(),
    fingerprint_bits: filter.tables().next().map_or(0, |table| table.fingerprint_bits().into()),
    false_positive_rate: filter.false_positive_rate(),
});
storage_calls!("rsqf_scalable", Scalable, ScalableRsqf, ScalableRsqfView, to_scalable);
