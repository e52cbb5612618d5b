//! The public type of a fingerprint.

use crate::Config;

/// What a filter keeps of a key: the top bits of its hash.
///
/// Keys with one fingerprint are one key to the filter. Those of one filter sort as it lists them.
/// Only those of one length are equal, so take them anew after a merge or a shrink that cut them.
///
/// It is not a key, since the rest of the hash is gone: a filter that keeps more bits would look for
/// it in the wrong place. To move keys between filters, merge them.
///
/// ```compile_fail,E0277
/// let small = rsqf::Rsqf::from_keys(0..100, 0.01)?;
/// let mut large = rsqf::Rsqf::new(1_000_000, 0.01)?;
/// large.try_extend(small.fingerprints())?;
/// # Ok::<(), rsqf::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint {
    bits: u64,
    len: u32,
}

impl Fingerprint {
    /// That of `hash` in a filter with `config`.
    #[inline]
    pub(crate) fn of(config: &Config, hash: u64) -> Fingerprint {
        Fingerprint::new(hash & config.mask(), config.fingerprint_bits)
    }

    /// `bits` are zero below the top `len`.
    #[inline]
    pub(crate) fn new(bits: u64, len: u32) -> Fingerprint {
        Fingerprint { bits, len }
    }

    /// Its bits, at the top of a word as they were in the hash. The others are 0.
    #[inline]
    pub fn to_bits(self) -> u64 {
        self.bits
    }

    /// How many bits it has.
    #[inline]
    pub fn bit_len(self) -> u32 {
        self.len
    }
}
