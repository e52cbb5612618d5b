//! A filter: any [`Contents`], with a seed and limits. Each public type is a newtype over one.
//!
//! | Module | Job |
//! |---|---|
//! | `files` | Opening, verifying, owning and writing |
//! | `unwritten` | Writing a filter that is never in memory |
//! | `growth` | When and how far a table grows by itself |
//! | `changes` | Changes that are done whole or not at all |
//! | `streams` | The same, for keys that come only once |
//! | `tentative` | The same, for a change to several stores |
//! | `resize` | Rewriting one filter, when its owner asks |
//! | `merge`, `sets` | Combining filters |

mod changes;
mod files;
mod growth;
mod merge;
mod resize;
mod sets;
mod streams;
mod tentative;
mod unwritten;

pub use files::Stored;
pub use tentative::{Allowance, Tentative};

use crate::contents::{Borrowed, Contents, Entries, Owned};
use crate::sizing::{self, MAX_CAPACITY};
use crate::{Error, Kind, Outline};
use rsqf_kernel::arch::Plane;
use rsqf_kernel::{Item, Items, Source};

/// A filter's settings.
#[derive(Clone, Copy)]
pub struct Terms {
    pub kind: &'static Kind,
    pub seed: u64,
    pub capacity: usize,
    pub max_capacity: usize,
}

impl Terms {
    /// The terms of a filter that is just large enough for `len` entries.
    fn fitted(self, len: usize) -> Terms {
        let max_capacity = if self.kind.is_exact() { MAX_CAPACITY } else { len };
        Terms { capacity: len, max_capacity, ..self }
    }

    pub(crate) fn with_max(self, max_capacity: usize) -> Terms {
        Terms { capacity: self.capacity.min(max_capacity), max_capacity, ..self }
    }

    pub(crate) fn is_unlimited(self) -> bool {
        self.kind.is_exact() && self.max_capacity == MAX_CAPACITY
    }
}

/// Contents whose bytes live for `'a`, and their terms.
pub struct Store<'a, C> {
    pub contents: C,
    pub terms: Terms,
    /// The whole file, for a view that has not been checked yet.
    unverified: Option<Plane<'a>>,
}

/// A store that owns its contents.
pub type Filter<C> = Store<'static, C>;

/// A borrowed store of the same contents as the owned `C`.
pub type View<'a, C> = Store<'a, Borrowed<'a, C>>;

#[allow(clippy::len_without_is_empty)]
impl<'a, C: Contents<'a>> Store<'a, C> {
    /// A store of contents that are valid.
    pub fn new(contents: C, terms: Terms) -> Self {
        Store { contents, terms, unverified: None }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.contents.len()
    }

    pub fn capacity(&self) -> usize {
        self.terms.capacity.max(self.len())
    }

    pub fn slots(&self) -> usize {
        self.contents.size()
    }

    #[inline]
    pub fn fingerprint_bits(&self) -> u32 {
        self.contents.table().geometry().fingerprint_bits() - self.contents.value_bits()
    }

    pub fn outline(&self) -> Outline {
        Outline { terms: self.terms, blank: self.contents.blank(), slots: self.slots() }
    }

    /// The false-positive rate, taking every entry for a different key.
    pub fn rate(&self) -> f64 {
        C::Owned::rate(self.len(), self.fingerprint_bits())
    }

    /// Refuses room for `keys` in all, if the rate could then pass `limit`.
    fn check_rate(&self, keys: usize, limit: f64) -> Result<(), Error> {
        let fingerprint_bits = self.fingerprint_bits();
        let mut rate = C::Owned::rate(keys, fingerprint_bits);
        if rate > limit && C::Owned::COPIES {
            // Copies of one key raise the rate only once. It takes a pass to know how many they are.
            let held = sizing::share(sets::tally(self, fingerprint_bits).count(), fingerprint_bits);
            let coming = C::Owned::rate(keys.saturating_sub(self.len()), fingerprint_bits);
            rate = rate.min(held + coming - held * coming);
        }
        if rate > limit && !self.terms.kind.is_exact() {
            return Err(Error::RateTooHigh { keys, fingerprint_bits, rate, limit });
        }
        Ok(())
    }

    pub fn entries(&self) -> Entries<'_, Borrowed<'_, C::Owned>> {
        Entries::new(self.contents.as_borrowed())
    }

    /// The entries one at a time, for as long as the contents' bytes live.
    pub fn into_items(self) -> Items<Entries<'a, C>> {
        Entries::new(self.contents).items()
    }

    /// `hash` with the bits below the fingerprint cleared.
    #[inline]
    pub fn fingerprint(&self, hash: u64) -> u64 {
        hash & u64::MAX << (64 - self.fingerprint_bits())
    }

    pub fn empty_like(&self) -> Result<Filter<C::Owned>, Error> {
        self.outline().smallest::<C::Owned>()?.empty()
    }

    /// The same copies and terms, in contents of another kind. An unverified view is validated first.
    pub fn converted<D: Owned<Item = C::Item>>(
        &self,
        kind: &'static Kind,
    ) -> Result<Filter<D>, Error> {
        self.verify()?;
        let blank = self.contents.blank();
        let contents = D::write(
            blank,
            D::slots_for(self.capacity(), blank.fingerprint_bits)?,
            self.entries(),
        )?;
        Ok(Store::new(contents, Terms { kind, ..self.terms }))
    }

    pub fn as_borrowed(&self) -> View<'_, C::Owned> {
        let unverified = self.unverified.as_ref().map(|file| Plane::borrowed(file.bytes()));
        Store { contents: self.contents.as_borrowed(), terms: self.terms, unverified }
    }

    pub fn try_clone(&self) -> Result<Self, Error> {
        let unverified = self.unverified.as_ref().and_then(Plane::share);
        Ok(Store { contents: self.contents.try_clone()?, terms: self.terms, unverified })
    }

    /// Compares the seed, the fingerprint length and the entries.
    pub fn equals<'b>(&self, other: &Store<'b, impl Contents<'b>>) -> bool {
        let (mine, theirs) = (self.contents.table(), other.contents.table());
        (self.terms.seed, self.fingerprint_bits(), self.len())
            == (other.terms.seed, other.fingerprint_bits(), other.len())
            && self.contents.value_bits() == other.contents.value_bits()
            && if C::Owned::ONE_TABLE && mine.geometry() == theirs.geometry() {
                mine.stored_planes() == theirs.stored_planes()
            } else {
                self.pairs().eq(other.pairs())
            }
    }

    /// Each entry's hash and count.
    fn pairs(&self) -> impl Iterator<Item = (u64, u64)> {
        self.entries().items().map(|item| (item.hash(), item.count()))
    }
}
