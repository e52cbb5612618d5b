//! Any table as an input to a merge, so that merges are compiled once and take either layout.

use super::Store;
use crate::values::Unpacked;
use crate::{Config, Contents, Fingerprinted, Result};
use alloc::boxed::Box;
use rsqf_kernel::arch::try_box;
use rsqf_kernel::{Chunked, Item, Source};

/// The entries of an [`Input`], ascending. A map's are [unpacked](crate::values).
pub type Entries<'s, I> = Box<dyn Source<Item = I> + 's>;

/// Whatever can give its entries, as often as it is asked.
pub trait Readable<I> {
    fn read(&self) -> Result<Entries<'_, I>>;
}

/// A table that is known to be valid.
#[derive(Clone, Copy)]
pub struct Input<'s, I> {
    pub(crate) config: Config,
    pub(crate) len: usize,
    pub(crate) weight: usize,
    pub(crate) slots: usize,
    pub(crate) table: &'s dyn Readable<I>,
}

impl<'a, C: Contents<'a>> Store<C> {
    pub(crate) fn input(&self) -> Input<'_, C::Item> {
        let (len, weight) = (self.len(), self.contents.weight());
        Input { config: self.config, len, weight, slots: self.size(), table: self }
    }
}

impl<'a, C: Contents<'a>> Readable<C::Item> for Store<C> {
    fn read(&self) -> Result<Entries<'_, C::Item>> {
        Ok(try_box(Unpacked::new(&self.config, self.entries()))?)
    }
}

/// Entries that ascend.
impl<I: Item> Readable<I> for alloc::vec::Vec<I> {
    fn read(&self) -> Result<Entries<'_, I>> {
        Ok(try_box(Chunked(self.iter().copied()))?)
    }
}
