//! The set operations, which line up two tables fingerprint by fingerprint.

use super::{Input, Store, check_alike, write};
use crate::{Config, Contents, Error};
use core::iter::{self, Peekable};
use rsqf_kernel::{Chunked, Item, Source};

/// A fingerprint, and its copies or its count.
type Counted = (u64, u128);

/// Each fingerprint of `input` cut to `bits`, with the sum of its copies or counts.
fn tally<I: Item>(
    input: &Input<'_, I>,
    bits: u32,
) -> Result<Peekable<impl Iterator<Item = Counted>>, Error> {
    let mask = u64::MAX << (64 - bits);
    let counted = move |item: I| (item.hash() & mask, u128::from(item.count()));
    let mut entries = input.table.read()?.items().map(counted).peekable();
    let sums = iter::from_fn(move || {
        let (hash, mut sum) = entries.next()?;
        while let Some((_, count)) = entries.next_if(|next| next.0 == hash) {
            sum += count;
        }
        Some((hash, sum))
    });
    Ok(sums.peekable())
}

/// Each fingerprint of `own` cut to `own_bits`, with its count, and the sum of those in `other` that
/// share its top `bits`.
fn beside<I: Item>(
    (own, own_bits): (&Input<'_, I>, u32),
    (other, bits): (&Input<'_, I>, u32),
) -> Result<impl Iterator<Item = (u64, u128, u128)>, Error> {
    let (mut theirs, mask) = (tally(other, bits)?, u64::MAX << (64 - bits));
    Ok(tally(own, own_bits)?.map(move |(hash, count)| {
        while theirs.next_if(|next| next.0 < hash & mask).is_some() {}
        (hash, count, theirs.peek().filter(|next| next.0 == hash & mask).map_or(0, |next| next.1))
    }))
}

/// The sum over all fingerprints of the two counts' product.
pub fn inner_product<I: Item>([own, other]: &[Input<'_, I>; 2]) -> Result<u128, Error> {
    let bits = check_alike(&own.config, &[*own, *other])?.0;
    let products = beside((own, bits), (other, bits))?.map(|(_, a, b)| a.saturating_mul(b));
    Ok(products.fold(0, u128::saturating_add))
}

impl<'a, C: Contents<'a>> Store<C> {
    /// A filter with the fingerprints of `own`, and no room for more. `rule` makes each one's count of
    /// its own and of that in `other`, where they are compared by their top `bits`. It must not rise.
    fn recounted(
        config: Config,
        [own, other]: [&Input<'_, C::Item>; 2],
        bits: u32,
        rule: fn(u128, u128) -> u128,
    ) -> Result<Self, Error> {
        let entries = || {
            let both = beside((own, config.fingerprint_bits), (other, bits))?;
            Ok::<_, Error>(both.map(move |(hash, own, other)| {
                let count = rule(own, other) as u64;
                let copies = if C::Item::HAS_COUNT { count.min(1) } else { count };
                iter::repeat_n(
                    C::Item::default().with_hash(hash).with_count(count),
                    copies as usize,
                )
            }))
        };
        let config = config.fitted(entries()?.map(|copies| copies.len()).sum());
        let mut source = Chunked(entries()?.flatten());
        let slots = C::slots_for(config.capacity, &config)?;
        let contents = write(&config, slots, &mut |chunk| Ok(source.fill(chunk)))?;
        Store { contents, config }.spread(own.slots)
    }

    /// What both have, as a filter like `like`. It keeps the longer fingerprints, so a key that only
    /// the coarser filter has is still refused, and the finer one's promise holds for it.
    pub(crate) fn intersection(
        like: Config,
        both: &[Input<'_, C::Item>; 2],
    ) -> Result<Self, Error> {
        let ((shorter, longer), [a, b]) = (check_alike(&like, both)?, both);
        let config =
            Config { fingerprint_bits: longer, rate: a.config.rate.max(b.config.rate), ..like };
        let rule = if like.is_set { |a: u128, b| a.min(b).min(1) } else { u128::min };
        Self::recounted(
            config,
            if a.config.fingerprint_bits == longer { [a, b] } else { [b, a] },
            shorter,
            rule,
        )
    }

    /// The copies or counts of the first, less those of the second.
    ///
    /// Unless they are exact, the second must lie within the first. Whatever else it took away would be
    /// another key's.
    pub(crate) fn difference([own, other]: &[Input<'_, C::Item>; 2]) -> Result<Self, Error> {
        let (config, bits) = (Config { is_set: false, ..own.config }, own.config.fingerprint_bits);
        config.check_takes(&own.config)?;
        check_alike(
            &config,
            &[Input { config: Config { is_set: false, ..other.config }, ..*other }],
        )?;
        if other.len > 0 && other.config.fingerprint_bits < bits {
            let (left, right) = (bits.into(), other.config.fingerprint_bits.into());
            return Err(Error::Incompatible { name: "fingerprint_bits", left, right });
        } else if !config.is_exact()
            && beside((other, bits), (own, bits))?.any(|(_, taken, held)| taken > held)
        {
            return Err(Error::NotASubset);
        }
        Self::recounted(config, [own, other], bits, u128::saturating_sub)
    }

    /// The keys of the first exact filter that the second lacks.
    pub(crate) fn without([own, other]: &[Input<'_, C::Item>; 2]) -> Result<Self, Error> {
        let bits = check_alike(&own.config, &[*other])?.0;
        Self::recounted(
            own.config,
            [own, other],
            bits,
            |own, other| if other == 0 { own } else { 0 },
        )
    }
}
