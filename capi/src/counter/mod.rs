//! `rsqf_cqf`: the calls on a counting filter as a whole.

mod keys;

use crate::calls::*;
use crate::key::RSQF_DEFAULT_SEED;
use cqf::{Cqf, CqfView};

/// A counting filter, or a view of a stored one. It is Rust's `Cqf`.
pub enum Counter {
    Owned(Cqf),
    View(CqfView<'static>, Lent),
}

/// Gives the new count of a fingerprint.
pub type RecountFingerprint =
    Option<unsafe extern "C" fn(context: *mut c_void, fingerprint: Fingerprint, count: u64) -> u64>;

/// A filter for `distinct_keys` with any counts. Otherwise as `rsqf_filter_new`.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_cqf_new(
    distinct_keys: usize,
    false_positive_rate: f64,
    out: Option<&mut MaybeUninit<*mut Counter>>,
) -> Status {
    rsqf_cqf_new_with(distinct_keys, false_positive_rate, RSQF_DEFAULT_SEED, 0, out)
}

/// As `rsqf_filter_new_with`.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_cqf_new_with(
    distinct_keys: usize,
    false_positive_rate: f64,
    seed: u64,
    grow_to: usize,
    out: Option<&mut MaybeUninit<*mut Counter>>,
) -> Status {
    let settings = Cqf::builder(distinct_keys, false_positive_rate).seed(seed);
    let settings = if grow_to == 0 { settings } else { settings.grow_to(grow_to) };
    create([], out, || Ok(Counter::Owned(settings.build()?)))
}

/// A full filter that counts ascending uniform hashes, in linear time. `seed` is the one that they were
/// made with. Fails if they are out of order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_cqf_from_sorted_uniform(
    keys: *const u64,
    len: usize,
    false_positive_rate: f64,
    seed: u64,
    out: Option<&mut MaybeUninit<*mut Counter>>,
) -> Status {
    create([Span::array(keys, len)], out, || {
        // SAFETY: the header's rule on arrays.
        let hashes = unsafe { key::uniforms(keys, len)? };
        let settings = Cqf::builder(0, false_positive_rate).seed(seed);
        Ok(Counter::Owned(settings.build_from_sorted_hashes(hashes)?))
    })
}

recounting_call!("rsqf_cqf", Counter, RecountFingerprint);
hashing_calls!("rsqf_cqf", Counter, |entry| entry);
info_calls!("rsqf_cqf", Counter, |f| info!(f, f.distinct(), f.total()));
room_calls!("rsqf_cqf", Counter);
capacity_calls!("rsqf_cqf", Counter);
rate_calls!("rsqf_cqf", Counter);
merging_calls!("rsqf_cqf", Counter);
intersection_call!("rsqf_cqf", Counter);
difference_call!("rsqf_cqf", Counter);
storage_calls!("rsqf_cqf", Counter, Cqf, CqfView, to_cqf);
