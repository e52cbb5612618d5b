//! The set operations, which line up two tables fingerprint by fingerprint.

use super::input::Entries;
use super::write::Written;
use super::{Input, Store, check_alike, write};
use crate::{Config, Contents, Error, Result};
use core::iter;
use rsqf_kernel::{Chunked, Item, Items, Source};

/// The entries of an input, with their fingerprints cut to some length.
struct Tally<'s, I: Item> {
    entries: Items<Entries<'s, I>>,
    next: Option<I>,
    mask: u64,
}

impl<'s, I: Item> Tally<'s, I> {
    fn new((input, bits): (&Input<'s, I>, u32)) -> Result<Self> {
        let mut entries = input.table.read()?.items();
        Ok(Tally { next: entries.next(), entries, mask: u64::MAX << (64 - bits) })
    }

    /// Moves past `fingerprint`, and gives the sum of its copies or counts.
    #[inline(always)]
    fn sum(&mut self, fingerprint: u64) -> u128 {
        let mut sum = 0;
        while let Some(entry) = self.next.filter(|entry| entry.hash() & self.mask <= fingerprint) {
            sum += u128::from(entry.count() * u64::from(entry.hash() & self.mask == fingerprint));
            self.next = self.entries.next();
        }
        sum
    }
}

/// Each fingerprint of `own` with its count, and the sum of those in `other` that it begins with. Each
/// input comes with the length to cut it to.
fn beside<I: Item>(
    own: (&Input<'_, I>, u32),
    other: (&Input<'_, I>, u32),
) -> Result<impl Iterator<Item = (u64, u128, u128)>> {
    let (mut own, mut other, mut last) = (Tally::new(own)?, Tally::new(other)?, None);
    Ok(iter::from_fn(move || {
        let hash = own.next?.hash() & own.mask;
        let start = hash & other.mask;
        let (_, theirs) = *last.insert(match last {
            Some(same @ (before, _)) if before == start => same,
            _ => (start, other.sum(start)),
        });
        Some((hash, own.sum(hash), theirs))
    }))
}

/// The sum over all fingerprints of the two counts' product.
pub fn inner_product<I: Item>([own, other]: &[Input<'_, I>; 2]) -> Result<u128> {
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
    ) -> Result<Self> {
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
        Store { contents, config }.spread(&config, own.slots)
    }

    /// What both have, as a filter like `like`. It keeps the longer fingerprints, so a key that only
    /// the coarser filter has is still refused, and the finer one's promise holds for it.
    pub(crate) fn intersection(like: Config, both: &[Input<'_, C::Item>; 2]) -> Result<Self> {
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
    pub(crate) fn difference([own, other]: &[Input<'_, C::Item>; 2]) -> Result<Self> {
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
    pub(crate) fn without([own, other]: &[Input<'_, C::Item>; 2]) -> Result<Self> {
        let bits = check_alike(&own.config, &[*other])?.0;
        Self::recounted(
            own.config,
            [own, other],
            bits,
            |own, other| if other == 0 { own } else { 0 },
        )
    }
}
