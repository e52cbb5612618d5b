//! Choosing a [`PrefixFilter`]'s lengths and structure, and fitting it to its budget.

use super::bloom::Blooms;
use super::{Layers, MAX_PROBE_LIMIT, Prefixes, Shape};
use crate::budget::Budget;
use crate::{Error, Membership, PrefixFilter, Result, keys};
use alloc::borrow::Cow;
use alloc::vec::Vec;
use cqf::{Cqf, KeyHash};
use rsqf_core::error::invalid;
use rsqf_core::filter::{filter_of, parts_of};
use rsqf_core::vectors::try_collect;
use rsqf_kernel::arch::{Token, low_bits};

/// What a counted filter may take beyond its budget.
const ALLOWANCE: u64 = 256;
/// A counted filter's rate is at most 2^-2, and need not be under 2^-24.
pub const RATE_BITS: (u64, u64) = (2, 24);

/// The settings of a [`PrefixFilter`], from its `builder`. They are checked when it is
/// built or tuned.
#[derive(Clone)]
#[must_use]
pub struct PrefixBuilder {
    bits_per_key: f64,
    /// Each length, and the weight of each of its prefixes; or the lack of memory for them.
    pub(super) layers: Result<Vec<(u32, f64)>>,
    pub(super) membership: Membership,
    key_bits: u32,
    probe_limit: u32,
    seed: u64,
}

/// Leaves out the seed, which may be secret.
impl core::fmt::Debug for PrefixBuilder {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("PrefixBuilder")
            .field("bits_per_key", &self.bits_per_key)
            .field("layers", &self.layers.as_deref().unwrap_or_default())
            .field("membership", &self.membership)
            .field("key_bits", &self.key_bits)
            .field("probe_limit", &self.probe_limit)
            .finish_non_exhaustive()
    }
}

/// Checked keys in order, and what follows from them.
pub(super) struct Survey<'a> {
    /// It has no lengths yet.
    pub shape: Shape,
    pub keys: Cow<'a, [u64]>,
    /// The number of distinct prefixes of each length.
    pub prefixes: [usize; 65],
    pub budget_bytes: u64,
}

impl PrefixBuilder {
    pub(super) fn new(bits_per_key: f64) -> Self {
        let (layers, membership) = (Ok(Vec::new()), Membership::default());
        PrefixBuilder { bits_per_key, layers, membership, key_bits: 64, probe_limit: 256, seed: 0 }
    }

    /// Stores the prefixes of these lengths, each from 1 to the key's bits. Every stored prefix gets
    /// the same memory.
    pub fn lengths(self, lengths: &[u32]) -> Self {
        PrefixBuilder { layers: try_collect(lengths.iter().map(|&length| (length, 1.0))), ..self }
    }

    /// [`Self::lengths`], with each prefix's memory in proportion to its length's weight, which is
    /// from 1e-6 to 1e6. Unequal weights need [`Membership::Bloom`].
    pub fn weighted_lengths(self, lengths: &[(u32, f64)]) -> Self {
        PrefixBuilder { layers: try_collect(lengths.iter().copied()), ..self }
    }

    /// Says that keys are below `2^key_bits`, so that prefixes start there. The default is 64.
    pub fn key_bits(self, key_bits: u32) -> Self {
        PrefixBuilder { key_bits, ..self }
    }

    /// Chooses the structure that holds the prefixes. The default is [`Membership::Bloom`].
    pub fn membership(self, membership: Membership) -> Self {
        PrefixBuilder { membership, ..self }
    }

    /// Sets the most prefixes that one query looks up, from 1 to 65,536. The default is 256.
    pub fn probe_limit(self, probe_limit: u32) -> Self {
        PrefixBuilder { probe_limit, ..self }
    }

    /// Hashes prefixes with `seed`, and not the fixed default.
    pub fn seed(self, seed: u64) -> Self {
        PrefixBuilder { seed, ..self }
    }

    /// A filter of `keys`, in any order. A key that is given twice must be removed twice.
    ///
    /// It takes at most the budget plus 256 bytes, or plus 17 for each length if that is more. Fails
    /// if a setting is out of range, no length is set, a key is too long, the distinct keys pass
    /// 2^30 (2^26 on 32-bit targets), a quotient filter does not fit the budget, or memory runs out.
    pub fn build(&self, keys: &[u64]) -> Result<PrefixFilter> {
        let survey = self.survey(keys)?;
        let (lengths, weights) = self.checked_layers()?;
        let shape = Shape { lengths, ..survey.shape };
        let prefixes = match self.membership {
            Membership::Bloom => Prefixes::Bloom(blooms(&survey, shape, &weights)?),
            _ => Prefixes::Counted(parts_of(self.counted(&survey, shape)?)),
        };
        Ok(filter_of(Layers { shape, prefixes, token: Token::fastest() }))
    }

    pub(super) fn survey<'a>(&self, keys: &'a [u64]) -> Result<Survey<'a>> {
        let PrefixBuilder { key_bits, probe_limit, seed, .. } = *self;
        let budget = Budget::new(self.bits_per_key)?;
        if !(1..=64).contains(&key_bits) {
            return Err(invalid("key_bits", key_bits, "from 1 to 64"));
        }
        if !(1..=MAX_PROBE_LIMIT).contains(&probe_limit) {
            return Err(invalid(
                "probe_limit",
                probe_limit,
                format_args!("from 1 to {MAX_PROBE_LIMIT}"),
            ));
        }
        let keys = keys::sorted(keys)?;
        if let Some(key) = keys.last().filter(|&&key| key > low_bits(key_bits)) {
            return Err(invalid("a key", key, format_args!("below 2^{key_bits}; raise key_bits")));
        }
        // A key brings a new prefix at every length past those that it shares with the one before.
        let mut prefixes = [0; 65];
        prefixes[0] = keys.len().min(1);
        for pair in keys.windows(2).filter(|pair| pair[0] != pair[1]) {
            prefixes[(key_bits - (pair[0] ^ pair[1]).ilog2()) as usize] += 1;
        }
        (1..=64).for_each(|length| prefixes[length] += prefixes[length - 1]);
        let shape = Shape { lengths: 0, key_bits, probe_limit, seed };
        Ok(Survey { shape, keys, prefixes, budget_bytes: budget.bytes(prefixes[64])? })
    }

    /// The set of lengths, and each one's weight.
    fn checked_layers(&self) -> Result<(u64, [f64; 65])> {
        let (mut lengths, mut weights) = (0, [0.0; 65]);
        let layers = self.layers.as_ref().map_err(Error::clone)?;
        for &(length, weight) in layers {
            if !(1..=self.key_bits).contains(&length) || lengths >> (length - 1) & 1 != 0 {
                let expected = format_args!("from 1 to {}, and given once", self.key_bits);
                return Err(invalid("a length", length, expected));
            }
            if !(1e-6..=1e6).contains(&weight) {
                return Err(invalid("a weight", weight, "from 1e-6 to 1e6"));
            }
            if self.membership == Membership::Quotient && weight != layers[0].1 {
                return Err(invalid("a weight", weight, "equal to the others, or use Bloom"));
            }
            (lengths, weights[length as usize]) = (lengths | 1 << (length - 1), weight);
        }
        if lengths == 0 {
            return Err(invalid("lengths", layers, "one or more; call lengths or tune"));
        }
        Ok((lengths, weights))
    }

    /// The counted filter with the longest fingerprints that fit.
    fn counted(&self, survey: &Survey, shape: Shape) -> Result<Cqf> {
        let prefixes: usize = shape.lengths().map(|length| survey.prefixes[length as usize]).sum();
        let room = survey.budget_bytes + ALLOWANCE;
        let mut rate_bits =
            (8 * room / prefixes.max(1) as u64).saturating_sub(2).clamp(RATE_BITS.0, RATE_BITS.1);
        loop {
            let mut counts =
                Cqf::builder(0, 1.0 / f64::from(1 << rate_bits)).seed(shape.seed).bulk();
            for (hash, count) in
                shape.lengths().flat_map(|length| shape.prefixes(&survey.keys, length))
            {
                counts.add(KeyHash::assume_uniform(hash), count)?;
            }
            let counts = counts.build()?;
            let bytes = counts.memory_bytes() as u64;
            if bytes <= room {
                return Ok(counts);
            }
            if rate_bits == RATE_BITS.0 {
                let least = (8 * (bytes - ALLOWANCE)).div_ceil(survey.prefixes[64].max(1) as u64);
                let expected =
                    format_args!("at least {least} to count these prefixes; or use Bloom");
                return Err(invalid("bits_per_key", self.bits_per_key, expected));
            }
            // One bit less saves at most a bit of each slot, so this skips no size that fits.
            let excess = 8 * (bytes - room) / (counts.as_view().slots() as u64 + 1280);
            rate_bits = rate_bits.saturating_sub(excess.max(1)).max(RATE_BITS.0);
        }
    }
}

fn blooms(survey: &Survey, shape: Shape, weights: &[f64; 65]) -> Result<Blooms<'static>> {
    let lengths = shape.lengths().map(|length| length as usize);
    let total: f64 = lengths.clone().map(|i| weights[i] * survey.prefixes[i].max(1) as f64).sum();
    let bits = |i: usize| (8 * survey.budget_bytes) as f64 * weights[i] / total;
    let mut blooms = Blooms::new(lengths.map(|i| (survey.prefixes[i], bits(i))))?;
    for (layer, length) in shape.lengths().enumerate() {
        shape.prefixes(&survey.keys, length).for_each(|(hash, _)| blooms.insert(layer, hash));
    }
    Ok(blooms)
}
