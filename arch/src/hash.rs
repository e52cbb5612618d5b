//! The public type of a hash. It lies here because viewing a slice as another takes `unsafe`.

/// The hash of a key, from a filter's `hash`. It is good for any filter with the same seed.
///
/// It is a key itself, so every call on keys takes it, at no cost for hashing. Use it to ask many
/// filters about one key, or to hash on other threads than the one that inserts.
///
/// A plain `u64` is always a key, and is hashed. That is right for any values, even hashes of your
/// own: the table reads the top bits, which yours may not fill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct KeyHash(u64);

impl KeyHash {
    /// Takes `bits` as the hash itself, as from [`Self::to_bits`].
    ///
    /// All 64 bits must be random, over their whole range. Hashes of 32 bits, or those of one shard
    /// of a store, give far more false positives than were asked for. Pass those as keys.
    #[inline]
    #[doc(alias("insert_hash", "contains_hash", "remove_hash", "add_hash", "count_hash"))]
    pub const fn assume_uniform(bits: u64) -> KeyHash {
        KeyHash(bits)
    }

    /// [`Self::assume_uniform`] for a batch, without a copy.
    #[inline]
    #[doc(alias(
        "insert_hashes",
        "contains_hashes",
        "remove_hashes",
        "add_hashes",
        "count_hashes"
    ))]
    pub const fn assume_uniform_slice(bits: &[u64]) -> &[KeyHash] {
        // SAFETY: a `KeyHash` is transparent over a `u64`, and may hold any.
        unsafe { core::slice::from_raw_parts(bits.as_ptr().cast(), bits.len()) }
    }

    /// Its 64 bits, as for a log. To pick one of `n` filters by them, take `bits % n`: each filter
    /// needs the whole range of the top bits.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.0
    }
}

/// The bits of each hash, without a copy. As a method, it would be public API.
#[inline]
pub const fn bits_of(hashes: &[KeyHash]) -> &[u64] {
    // SAFETY: a `KeyHash` is transparent over a `u64`.
    unsafe { core::slice::from_raw_parts(hashes.as_ptr().cast(), hashes.len()) }
}
