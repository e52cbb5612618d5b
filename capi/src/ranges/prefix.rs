//! `rsqf_prefix`.

use super::{Interval, fixed_info};
use crate::calls::*;
use rsqf_range::{Membership, PrefixFilter, PrefixFilterView};

/// A range filter of the keys' leading bits, or a view of a stored one. It is Rust's `PrefixFilter`.
///
/// Its `rsqf_info` has only `memory_bytes` and `stored_len`. The rates are NaN, and the rest are 0.
pub enum Prefix {
    Owned(PrefixFilter),
    View(PrefixFilterView<'static>, Lent),
}

export! { "rsqf_prefix";
    /// A filter of `len` keys below 2^`key_bits`, in `bits_per_key` for each distinct one. It stores
    /// their prefixes of `lengths_len` lengths, each from 1 to `key_bits`.
    ///
    /// If it is `removable`, it needs 5 bits or more for each prefix. A range that spans over 256 of
    /// the shortest prefixes is always a maybe.
    #[allow(clippy::too_many_arguments)]
    fn from_keys(
        keys: *const u64,
        len: usize,
        key_bits: u32,
        lengths: *const u32,
        lengths_len: usize,
        bits_per_key: f64,
        removable: bool,
        out: Option<&mut MaybeUninit<*mut Prefix>>,
    ) -> Status {
        create([Span::array(keys, len), Span::array(lengths, lengths_len)], out, || {
            // SAFETY: the header's rule on arrays.
            let (keys, lengths) = unsafe { (input(keys, len, "keys")?, input(lengths, lengths_len, "lengths")?) };
            let membership = if removable { Membership::Quotient } else { Membership::Bloom };
            let builder = PrefixFilter::builder(bits_per_key).key_bits(key_bits).lengths(lengths);
            Ok(Prefix::Owned(builder.membership(membership).build(keys)?))
        })
    }

    /// Removes one copy of `key` from a removable filter, and says whether it may have been there.
    ///
    /// Removing a key that was not added can lose another that shares its prefixes.
    fn remove(filter: Option<&mut Prefix>, key: u64, out: Option<&mut MaybeUninit<bool>>) -> Status {
        answer(held(&filter), out, || Ok(Prefix::owned(filter)?.remove(key)?))
    }
}

range_calls!("rsqf_prefix", Prefix);
info_calls!("rsqf_prefix", Prefix, |f| fixed_info(0, f.memory_bytes(), f.stored_len()));
storage_calls!("rsqf_prefix", Prefix, PrefixFilter, PrefixFilterView, to_prefix_filter);
