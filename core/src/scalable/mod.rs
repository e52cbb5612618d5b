//! The filter that needs no capacity: a list of plain tables under one seed, one for each fingerprint
//! length, the longest first.
//!
//! | Module | Job |
//! |---|---|
//! | `ladder` | Which table takes a new key, and how the tables share the promised rate |
//! | `keys` | Lookups, inserts and removes |
//! | `change` | Changing several tables, whole or not at all |
//! | `merge` | Merges, intersections and shrinking |
//! | `files` | Its file |

mod change;
mod files;
mod keys;
mod ladder;
mod merge;

pub use merge::Inputs;

use crate::file::{Body, Header, Sink};
use crate::sizing::MAX_CAPACITY;
use crate::vectors::collect_each;
use crate::{Backend, Compact, Config, Fingerprinted, Format, Layout, Parts, Result, Store};
use alloc::vec::Vec;
use core::fmt::DebugStruct;
use ladder::Ladder;
use rsqf_kernel::arch::{Plane, Reuse, Token};

/// The tables of a scalable filter. Being generic in their layout, its code is compiled only for the
/// programs that use it.
pub struct Scalable<'a, L = Compact<'a>> {
    /// The seed, the promise and the back end, and whether it is a set.
    config: Config,
    ladder: Ladder,
    tables: List<'a, L>,
    /// The table that takes the next key, and its quota. That is 0 when it must be looked for again.
    open: (usize, usize),
}

/// A view of another filter borrows its list, so that making one allocates nothing.
enum List<'a, L> {
    Lent(&'a [Store<L>]),
    Own(Vec<Store<L>>),
}

impl<'a, L: Layout<'a>> Scalable<'a, L> {
    fn of(config: Config, ladder: Ladder, tables: Vec<Store<L>>) -> Self {
        Scalable { config, ladder, tables: List::Own(tables), open: (0, 0) }
    }

    /// An empty filter with the seed and the promise of `config`.
    pub(crate) fn new(config: Config) -> Result<Self> {
        Ok(Self::of(config, Ladder::new(config.rate, false)?, Vec::new()))
    }

    /// An empty part, whose fingerprints are long enough for any table of this filter.
    pub(crate) fn part(&self, is_set: bool) -> Result<Scalable<'static>> {
        let (config, ladder) =
            (Config { is_set, ..self.config }, Ladder::new(self.ladder.rate, true)?);
        Ok(Scalable { config, ladder, tables: List::Own(Vec::new()), open: (0, 0) })
    }

    #[inline]
    pub(crate) fn tables(&self) -> &[Store<L>] {
        match &self.tables {
            List::Lent(tables) => tables,
            List::Own(tables) => tables,
        }
    }

    /// The tables to change, which a view that borrows its list has none of.
    #[inline]
    fn tables_mut(&mut self) -> &mut [Store<L>] {
        if let List::Own(tables) = &mut self.tables { tables } else { &mut [] }
    }

    /// The list to change, which only the calls of an owned filter ask for.
    fn list(&mut self) -> &mut Vec<Store<L>> {
        let List::Own(tables) = &mut self.tables else { unreachable!("a filter owns its list") };
        tables
    }

    /// Where the table with fingerprints of `bits` is, or would go.
    fn position(&self, bits: u32) -> Result<usize, usize> {
        self.tables().binary_search_by(|table| bits.cmp(&table.config.fingerprint_bits))
    }

    /// The settings of its table for fingerprints of `bits`. The ladder limits that, and keeps the promise.
    fn table_config(&self, fingerprint_bits: u32) -> Config {
        Config {
            fingerprint_bits,
            capacity: 0,
            max_capacity: MAX_CAPACITY,
            rate: 1.0,
            ..self.config
        }
    }

    /// Each table as a plain filter that may not grow, which is how users and files see it.
    pub(crate) fn plain_tables(&self) -> impl ExactSizeIterator<Item = Store<L::At<'_>>> {
        self.tables().iter().map(|table| {
            let config = Config { format: L::FORMAT, ..table.config }.fitted(table.capacity());
            Store { config: config.with_least_rate(), ..table.lend() }
        })
    }

    /// Removes every key, and frees the tables.
    pub(crate) fn clear(&mut self) {
        *self = Self::of(self.config, self.ladder, Vec::new());
    }
}

impl<'a, L: Layout<'a>> Fingerprinted for Scalable<'a, L> {
    #[inline]
    fn config(&self) -> &Config {
        &self.config
    }

    fn len(&self) -> usize {
        self.tables().iter().map(Store::len).sum()
    }

    fn rate(&self) -> f64 {
        ladder::as_rate(self.used())
    }

    fn set_rate(&mut self, rate: f64) -> Result<()> {
        self.merge(&[], self.config.with_rate("rate", rate)?.rate)
    }

    #[inline]
    fn prefetch(&self, hash: u64) {
        self.tables().iter().for_each(|table| table.prefetch(hash));
    }
}

impl<'a> Parts<'a> for Scalable<'a> {
    type At<'b> = Scalable<'b>;

    const FORMAT: &'static Format = Format::SCALABLE;

    #[inline]
    fn load(header: &Header, body: &mut Body<'_, 'a>) -> Result<Self> {
        Self::load_file(header, body)
    }

    #[inline]
    fn write(&self, sink: &mut dyn Sink) -> Result<()> {
        self.write_file(sink)
    }

    #[inline]
    fn validate(&self) -> Result<()> {
        self.tables().iter().try_for_each(Store::validate)
    }

    #[inline]
    fn copy<'s, 'b>(&'s self, reuse: Reuse<'s, 'a, 'b>) -> Result<Self::At<'b>> {
        let tables = collect_each(self.tables().iter().map(|table| table.copy(reuse)))?;
        Ok(Scalable::of(self.config, self.ladder, tables))
    }

    #[inline]
    fn lend(&self) -> Self::At<'_> {
        let tables = List::Lent(self.tables());
        Scalable { config: self.config, ladder: self.ladder, tables, open: (0, 0) }
    }

    /// Which table has a key depends on when it came, so the same keys in another order may differ.
    #[inline]
    fn equals(&self, other: &Self::At<'_>) -> bool {
        let mut theirs = other.tables().iter().filter(|table| table.len() > 0);
        let mut mine = self.tables().iter().filter(|table| table.len() > 0);
        self.config.seed == other.config.seed
            && mine.all(|mine| theirs.next().is_some_and(|theirs| mine.equals(theirs)))
            && theirs.next().is_none()
    }

    #[inline]
    fn memory_bytes(&self) -> usize {
        self.tables().iter().map(Store::memory_bytes).sum()
    }

    fn token(&self) -> Token {
        self.config.token
    }

    #[inline]
    fn set_token(&mut self, token: Token) -> Result<()> {
        if let List::Lent(tables) = self.tables {
            self.tables =
                List::Own(collect_each(tables.iter().map(|table| table.copy(Plane::lend)))?);
        }
        self.config.token = token;
        self.tables_mut().iter_mut().try_for_each(|table| table.set_token(token))
    }

    #[inline]
    fn describe(&self, fields: &mut DebugStruct<'_, '_>) {
        fields
            .field("keys", &self.len())
            .field("tables", &self.tables().len())
            .field("promised_rate", &self.config.rate)
            .field("is_part", &self.ladder.is_part)
            .field("backend", &Backend::of(self.config.token));
    }

    fn is_set(&self) -> bool {
        self.config.is_set
    }

    /// If it fails, the filter is to be dropped.
    #[inline]
    fn make_set(&mut self) -> Result<()> {
        (self.config.is_set, self.open) = (true, (0, 0));
        self.tables_mut().iter_mut().try_for_each(Store::make_set)
    }
}
