//! A filter of one table: any [`Contents`], with a [`Config`].
//!
//! | Module | Job |
//! |---|---|
//! | `files`, `unwritten`, `unwritten_lines`, `sorted` | Its file: from a table, and from entries that are never in one |
//! | `write`, `input` | Writing a fresh table, and reading any table as entries for that |
//! | `growth` | When and how far a table grows by itself |
//! | `undo`, `changes` | Changes that are done whole or not at all |
//! | `resize` | Rewriting one filter, when its owner asks |
//! | `merge`, `merge_to`, `sets` | Combining filters |

mod changes;
mod files;
mod growth;
mod input;
mod merge;
#[cfg(feature = "std")]
mod merge_to;
mod resize;
mod sets;
#[cfg(feature = "std")]
mod sorted;
mod undo;
mod unwritten;
#[cfg(feature = "std")]
mod unwritten_lines;
mod write;

pub use growth::{ByKeys, ByWeight, Growth};
pub use input::Input;
pub(crate) use merge::check_alike;
pub(crate) use sets::inner_product;
pub use undo::Undo;
pub(crate) use unwritten::{Pass, Planned};
pub(crate) use write::{NO_LIMIT, slots_to_fit, write, write_new};
#[cfg(feature = "std")]
pub(crate) use {
    files::Heading, growth::grown_to_hold, input::Readable, merge_to::Plans, sorted::write_sorted,
};

use crate::contents::{Entries, Slots};
use crate::file::{Body, Header, Sink};
use crate::{Backend, Config, Contents, Fingerprinted, Format, Parts, Result};
use core::fmt::DebugStruct;
use rsqf_kernel::Source;
use rsqf_kernel::arch::{Reuse, Token};

/// A table, and its settings.
pub struct Store<C> {
    pub contents: C,
    pub config: Config,
}

impl<'a, C: Contents<'a>> Store<C> {
    /// An empty table of `slots`.
    pub(crate) fn with_slots(config: Config, slots: usize) -> Result<Self> {
        Ok(Store { contents: C::write(&config, slots, &mut |_| Ok(0))?, config })
    }

    /// An empty table with room for the capacity.
    pub(crate) fn empty(config: Config) -> Result<Self> {
        Self::with_slots(config, Self::first_size(&config)?)
    }

    pub(crate) fn first_size(config: &Config) -> Result<usize> {
        C::slots_for(C::Growth::most_entries(config, config.capacity), config)
    }

    pub(crate) fn capacity(&self) -> usize {
        self.config.capacity.max(self.len())
    }

    pub(crate) fn size(&self) -> usize {
        self.contents.slots().size()
    }

    /// The entries as the table has them.
    pub(crate) fn entries(&self) -> Entries<C::At<'_>> {
        Entries::new(self.contents.lend())
    }
}

impl<'a, C: Contents<'a>> Fingerprinted for Store<C> {
    #[inline]
    fn config(&self) -> &Config {
        &self.config
    }

    #[inline]
    fn len(&self) -> usize {
        self.contents.len()
    }

    fn rate(&self) -> f64 {
        self.config.rate_with(self.len())
    }

    fn set_rate(&mut self, rate: f64) -> Result<()> {
        self.config = self.config.with_rate("rate", rate)?.checked()?;
        Ok(())
    }

    #[inline]
    fn prefetch(&self, hash: u64) {
        self.contents.slots().prefetch(hash);
    }
}

impl<'a, C: Contents<'a>> Parts<'a> for Store<C> {
    type At<'b> = Store<C::At<'b>>;

    const FORMAT: &'static Format = C::FORMAT;

    #[inline(always)]
    fn load(header: &Header, body: &mut Body<'_, 'a>) -> Result<Self> {
        files::load(header, body)
    }

    fn write(&self, sink: &mut dyn Sink) -> Result<()> {
        self.write_file(sink, Some(self.config.rate))
    }

    fn validate(&self) -> Result<()> {
        self.contents.validate()
    }

    #[inline]
    fn copy<'s, 'b>(&'s self, reuse: Reuse<'s, 'a, 'b>) -> Result<Store<C::At<'b>>> {
        Ok(Store { contents: self.contents.copy(reuse)?, config: self.config })
    }

    #[inline]
    fn lend(&self) -> Store<C::At<'_>> {
        Store { contents: self.contents.lend(), config: self.config }
    }

    /// It compares how keys become fingerprints, and the entries.
    fn equals(&self, other: &Store<C::At<'_>>) -> bool {
        let keys = |of: &Config| (of.seed, of.fingerprint_bits, of.value_bits, of.lumps);
        (keys(&self.config), self.len()) == (keys(&other.config), other.len())
            && match (self.contents.slots().as_table(), other.contents.slots().as_table()) {
                (Some(a), Some(b)) if a.geometry() == b.geometry() => {
                    a.stored_planes() == b.stored_planes()
                }
                _ => self.entries().items().eq(other.entries().items()),
            }
    }

    fn memory_bytes(&self) -> usize {
        self.contents.memory_bytes()
    }

    fn token(&self) -> Token {
        self.config.token
    }

    fn set_token(&mut self, token: Token) -> Result<()> {
        self.config.token = token;
        self.contents.set_token(token);
        Ok(())
    }

    fn describe(&self, fields: &mut DebugStruct<'_, '_>) {
        let (slots, remainder_bits) = self.contents.slots().shape();
        fields
            .field("keys", &self.len())
            .field("capacity", &self.capacity())
            .field("slots", &slots)
            .field("remainder_bits", &remainder_bits)
            .field("fingerprint_bits", &self.config.fingerprint_bits)
            .field("backend", &Backend::of(self.config.token));
    }

    fn is_set(&self) -> bool {
        self.config.is_set
    }

    fn make_set(&mut self) -> Result<()> {
        let config = Config { is_set: true, ..self.config };
        let contents = write_new(&config, self.size(), NO_LIMIT, &mut self.entries())?;
        *self = Store { contents, config };
        Ok(())
    }
}
