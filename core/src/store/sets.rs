//! The set operations, which line up two filters fingerprint by fingerprint.

use super::{Filter, Store};
use crate::contents::{self, Contents, Owned};
use crate::sizing::MAX_RATE;
use crate::{Error, error};
use core::iter;
use rsqf_kernel::Chunked;

/// Each fingerprint of `store` cut to `bits`, with the sum of its copies or counts.
#[inline]
pub(super) fn tally<'a, C: Contents<'a>>(
    store: &Store<'a, C>,
    bits: u32,
) -> impl Iterator<Item = (u64, u128)> {
    let mask = u64::MAX << (64 - bits);
    let mut pairs =
        store.pairs().map(move |(hash, count)| (hash & mask, u128::from(count))).peekable();
    iter::from_fn(move || {
        let (hash, mut sum) = pairs.next()?;
        while let Some((_, count)) = pairs.next_if(|next| next.0 == hash) {
            sum += count;
        }
        Some((hash, sum))
    })
}

impl<'a, C: Contents<'a>> Store<'a, C> {
    /// [`Self::bits_among`], once both are known to be valid.
    fn checked(both: &[Self; 2]) -> Result<(u32, u32), Error> {
        let bits = Self::bits_among(both)?;
        both.iter().try_for_each(Self::verify).map(|()| bits)
    }

    /// Each fingerprint of either, cut to `bits`, with its count in both.
    fn aligned(both: &[Self; 2], bits: u32) -> impl Iterator<Item = (u64, u128, u128)> {
        let [mut left, mut right] = both.each_ref().map(|side| tally(side, bits).peekable());
        iter::from_fn(move || {
            let hash = left.peek().into_iter().chain(right.peek()).map(|next| next.0).min()?;
            let count = |next: Option<(u64, u128)>| next.map_or(0, |next| next.1);
            let here = |next: &(u64, u128)| next.0 == hash;
            Some((hash, count(left.next_if(here)), count(right.next_if(here))))
        })
    }

    /// A filter like this one, of fingerprints of `bits` with their `counts`, and no room for more.
    fn of_counts<I: Iterator<Item = (u64, u128)>>(
        &self,
        bits: u32,
        counts: impl Fn() -> I,
    ) -> Result<Filter<C::Owned>, Error> {
        // Cutting fingerprints short sums their counts.
        let len = counts().try_fold(0, |len, (hash, count)| match u64::try_from(count) {
            Ok(count) => Ok(len + C::Owned::entries_for(hash, count).len()),
            Err(_) => Err(error::count_overflow(count)),
        })?;
        let entries = counts().flat_map(|(hash, count)| C::Owned::entries_for(hash, count as u64));
        let (blank, slots) =
            (self.contents.blank().with_bits(bits), C::Owned::slots_for(len, bits)?);
        let written = contents::write(blank, slots, Chunked(entries))?;
        Store::new(contents::spread(written, self.slots())?, self.terms.fitted(len))
            .within(MAX_RATE)
    }

    /// A filter in which each of the shorter fingerprints has the count that `rule` makes of its two.
    fn combine(both: [Self; 2], rule: fn(u128, u128) -> u128) -> Result<Filter<C::Owned>, Error> {
        let bits = Self::checked(&both)?.0;
        both[0]
            .of_counts(bits, || Self::aligned(&both, bits).map(|(hash, a, b)| (hash, rule(a, b))))
    }

    pub fn union(both: [Self; 2]) -> Result<Filter<C::Owned>, Error> {
        Self::combine(both, if C::Owned::COPIES { |_, _| 1 } else { u128::max })
    }

    /// Each entry of `own` with its count, and the sum of those in `other` that share its top `bits`.
    fn beside(own: &Self, other: &Self, bits: u32) -> impl Iterator<Item = (u64, u128, u128)> {
        let (mut theirs, mask) = (tally(other, bits).peekable(), u64::MAX << (64 - bits));
        tally(own, own.fingerprint_bits()).map(move |(hash, count)| {
            while theirs.next_if(|next| next.0 < hash & mask).is_some() {}
            (
                hash,
                count,
                theirs.peek().filter(|next| next.0 == hash & mask).map_or(0, |next| next.1),
            )
        })
    }

    /// It keeps the longer fingerprints, so a key that only the coarser filter has is still refused.
    pub fn intersection(both: [Self; 2]) -> Result<Filter<C::Owned>, Error> {
        let (shorter, longer) = Self::checked(&both)?;
        let [fine, coarse] = if both[0].fingerprint_bits() == longer { [0, 1] } else { [1, 0] };
        let counts = || Self::beside(&both[fine], &both[coarse], shorter);
        both[0].of_counts(longer, || counts().map(|(hash, own, other)| (hash, own.min(other))))
    }

    /// The entries of the first, whole, but for those that the second may have.
    pub fn without(both: [Self; 2]) -> Result<Filter<C::Owned>, Error> {
        let (bits, [own, other]) = (Self::checked(&both)?.0, &both);
        let left = || Self::beside(own, other, bits).filter(|&(_, _, theirs)| theirs == 0);
        own.of_counts(own.fingerprint_bits(), || left().map(|(hash, count, _)| (hash, count)))
    }

    pub fn difference(both: [Self; 2]) -> Result<Filter<C::Owned>, Error> {
        Self::combine(both, u128::saturating_sub)
    }

    pub fn inner_product(both: [Self; 2]) -> Result<u128, Error> {
        let products =
            Self::aligned(&both, Self::checked(&both)?.0).map(|(_, a, b)| a.saturating_mul(b));
        Ok(products.fold(0, u128::saturating_add))
    }
}
