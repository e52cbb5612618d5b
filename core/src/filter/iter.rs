//! Listing the entries of a filter of one table.

use super::{Counts, Exact, Filter, Kind, Maps, Members};
use crate::contents::{Encoding, Entries};
use crate::values::Packing;
use crate::{Config, Contents, Fingerprint, Mixer, Store};
use core::fmt;
use core::marker::PhantomData;
use rsqf_kernel::{Items, Source};

/// A kind of filter whose entries can be listed.
pub trait Listed: Kind {
    /// An entry, as its users see it.
    type Item;

    #[doc(hidden)]
    fn item(config: &Config, entry: Self::Entry) -> Self::Item;
}

impl Listed for Members {
    type Item = Fingerprint;

    #[inline]
    fn item(config: &Config, bits: u64) -> Fingerprint {
        Fingerprint::new(bits, config.fingerprint_bits)
    }
}

impl Listed for Counts {
    type Item = (Fingerprint, u64);

    #[inline]
    fn item(config: &Config, (bits, count): (u64, u64)) -> Self::Item {
        (Members::item(config, bits), count)
    }
}

impl Listed for Maps {
    type Item = (Fingerprint, u64);

    #[inline]
    fn item(config: &Config, pair: u64) -> Self::Item {
        (Fingerprint::of(config, pair), Packing::of(config).value(pair))
    }
}

impl Listed for Exact {
    type Item = (u64, u64);

    #[inline]
    fn item(config: &Config, (hash, count): (u64, u64)) -> Self::Item {
        (Mixer::of(config).key(hash), count)
    }
}

/// The entries of a filter, in the order of their fingerprints.
#[must_use]
pub struct Iter<K, C: Encoding>
where
    Entries<C>: Source,
{
    entries: Items<Entries<C>>,
    config: Config,
    kind: PhantomData<K>,
}

impl<'a, K: Listed, C: Contents<'a, Item = K::Entry>> Iterator for Iter<K, C> {
    type Item = K::Item;

    #[inline]
    fn next(&mut self) -> Option<K::Item> {
        self.entries.next().map(|entry| K::item(&self.config, entry))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.entries.size_hint()
    }

    #[inline]
    fn fold<B, F: FnMut(B, K::Item) -> B>(self, start: B, step: F) -> B {
        let config = self.config;
        self.entries.map(move |entry| K::item(&config, entry)).fold(start, step)
    }
}

/// A damaged unverified view may give fewer.
impl<'a, K: Listed, C: Contents<'a, Item = K::Entry>> ExactSizeIterator for Iter<K, C> {}

impl<'a, K: Listed, C: Contents<'a, Item = K::Entry>> core::iter::FusedIterator for Iter<K, C> {}

impl<'a, K: Listed, C: Contents<'a, Item = K::Entry>> fmt::Debug for Iter<K, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Iter").field("len", &self.len()).finish_non_exhaustive()
    }
}

impl<'a, K: Listed, C: Contents<'a, Item = K::Entry>, A> IntoIterator for Filter<K, Store<C>, A> {
    type Item = K::Item;
    type IntoIter = Iter<K, C>;

    fn into_iter(self) -> Iter<K, C> {
        let Store { contents, config } = self.parts;
        Iter { entries: Entries::new(contents).items(), config, kind: PhantomData }
    }
}

impl<'s, 'a, K: Listed, C: Contents<'a, Item = K::Entry>, A> IntoIterator
    for &'s Filter<K, Store<C>, A>
{
    type Item = K::Item;
    type IntoIter = Iter<K, C::At<'s>>;

    fn into_iter(self) -> Self::IntoIter {
        Iter { entries: self.parts.entries().items(), config: self.parts.config, kind: PhantomData }
    }
}
