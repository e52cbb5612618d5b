//! Merging and shrinking. Tables of one fingerprint length are joined, and none is ever cut.

use super::change::Change;
use super::ladder::Rung;
use super::{ScalableRsqf, ScalableRsqfView, Settings, Table};
use crate::{Error, RsqfView};
use alloc::vec::Vec;
use rsqf_core::error::different_seeds;
use rsqf_core::sizing::{self, MAX_CAPACITY};
use rsqf_core::{Store, batch};
use rsqf_kernel::{CHUNK, Folded, Merged, Recounted, Source, try_reserve};

/// An insert costs about as much as writing this many keys to a fresh table.
const INSERT_PRICE: usize = 8;

impl Settings {
    /// The sum of `parts`, in the least memory.
    fn sum(&self, parts: &[&Table<'_>]) -> Result<Table<'static>, Error> {
        let (bits, len) = (parts[0].fingerprint_bits(), total(parts, |part| part.len()));
        sizing::check_capacity("the merged length", len, 0, "")?;
        let merged = Merged::new(parts.iter().map(|part| part.entries()))?;
        self.uncrowded(self.table(bits, len, merged)?, parts)
    }

    /// One copy of each fingerprint of `parts` that no table of `shorter` stands for already.
    fn union(&self, parts: &[&Table<'_>], shorter: &[Table<'_>]) -> Result<Table<'static>, Error> {
        let bits = parts[0].fingerprint_bits();
        let merged =
            Folded::new(Merged::new(parts.iter().map(|part| part.entries()))?, bits, u64::max);
        let is_new = |hash| u64::from(!shorter.iter().any(|table| table.contents.contains(hash)));
        let loose = self.table(bits, total(parts, |part| part.len()), Recounted(merged, is_new))?;
        let fitted = match loose.len() {
            len if len == loose.capacity() => loose,
            len => self.table(bits, len, loose.entries())?,
        };
        self.uncrowded(fitted, parts)
    }

    /// `table`, or if its keys crowd it, the same in as much room as its `parts` had.
    ///
    /// Keys that come in the order of their hashes give each rung only a slice of all hashes. Its table
    /// has grown to suit that slice, and lookups would crawl in one that suits their number.
    fn uncrowded(
        &self,
        table: Table<'static>,
        parts: &[&Table<'_>],
    ) -> Result<Table<'static>, Error> {
        let room = total(parts, |part| part.capacity()).min(MAX_CAPACITY);
        if room > table.capacity() && table.contents.table().saturated_blocks() > 0 {
            return self.table(table.fingerprint_bits(), room, table.entries());
        }
        Ok(table)
    }
}

fn total(parts: &[&Table<'_>], size: impl Fn(&Table<'_>) -> usize) -> usize {
    parts.iter().fold(0, |sum, part| sum.saturating_add(size(part)))
}

/// Those of `tables` that hold anything, with the shortest fingerprints first.
fn in_order<'t>(tables: impl Iterator<Item = &'t Table<'t>>) -> Result<Vec<&'t Table<'t>>, Error> {
    let mut tables = batch::try_collect(tables.filter(|table| table.len() > 0))?;
    tables.sort_unstable_by_key(|table| table.fingerprint_bits());
    Ok(tables)
}

fn same_bits(a: &&Table<'_>, b: &&Table<'_>) -> bool {
    a.fingerprint_bits() == b.fingerprint_bits()
}

impl Change<'_> {
    /// Adds every copy in `parts`, which have one fingerprint length.
    fn absorb(&mut self, parts: &[&Table<'_>]) -> Result<(), Error> {
        let (bits, settings) = (parts[0].fingerprint_bits(), self.filter.settings);
        // Writing the table afresh for each of many small merges would take quadratic time.
        if total(parts, |part| part.len()) < self.table(bits)?.0.len() / INSERT_PRICE {
            match parts.iter().try_for_each(|part| self.insert_all(part)) {
                Err(Error::TooManyCopies { .. }) => {}
                outcome => return outcome,
            }
        }
        let (own, tentative) = self.table(bits)?;
        tentative.undo(own);
        let sum = settings.sum(&batch::try_collect(parts.iter().copied().chain([&*own]))?)?;
        tentative.replace(own, sum);
        Ok(())
    }

    fn insert_all(&mut self, part: &Table<'_>) -> Result<(), Error> {
        let rung = Rung { bits: part.fingerprint_bits(), quota: usize::MAX };
        let (mut entries, mut chunk) = (part.entries(), [0; CHUNK]);
        while let len @ 1.. = entries.fill(&mut chunk) {
            self.add_to(rung, &mut &chunk[..len], entries.left().unwrap_or(0), None)?;
        }
        Ok(())
    }
}

impl ScalableRsqf {
    /// Adds every copy in `other`, whatever its size and rate. It cuts no fingerprint, so the rates
    /// add, at worst. Later inserts raise the rate by no more than this filter's promise.
    ///
    /// Its time is linear in the keys of `other`, on average over many merges. Each fingerprint length
    /// that is new here is one more table for lookups to ask. Fails if the seeds differ, or memory
    /// runs out.
    ///
    /// ```
    /// use rsqf::{Rsqf, ScalableRsqf};
    ///
    /// let mut all = ScalableRsqf::new(0.001)?;
    /// all.merge_rsqf(&Rsqf::from_keys(0..10, 0.001)?)?;
    /// all.merge_rsqf(&Rsqf::from_keys(10..50_000, 0.001)?)?;
    /// assert!(all.contains(3) && all.false_positive_rate() <= 0.002);
    /// # Ok::<(), rsqf::Error>(())
    /// ```
    pub fn merge(&mut self, other: &ScalableRsqf) -> Result<(), Error> {
        self.merge_all([other])
    }

    /// [`Self::merge`] for any number of filters or views. An unverified view is validated first.
    pub fn merge_all<'a>(
        &mut self,
        others: impl IntoIterator<Item: Into<ScalableRsqfView<'a>>>,
    ) -> Result<(), Error> {
        let others = self.checked(others)?;
        self.absorb(others.iter().flat_map(|other| other.list()))
    }

    /// [`Self::merge`] for a plain filter or its view.
    pub fn merge_rsqf<'a>(&mut self, other: impl Into<RsqfView<'a>>) -> Result<(), Error> {
        self.merge_all_rsqf([other])
    }

    /// [`Self::merge_all`] for plain filters or their views.
    pub fn merge_all_rsqf<'a>(
        &mut self,
        others: impl IntoIterator<Item: Into<RsqfView<'a>>>,
    ) -> Result<(), Error> {
        self.absorb(self.checked_rsqf(others)?.iter())
    }

    /// Finds all that this filter or any of `others` does, with one copy of each fingerprint. Keys
    /// that many of them have take room only once. It takes time linear in the keys of all.
    ///
    /// Keys that share a fingerprint then share that copy, so it is not for callers that remove.
    /// Otherwise as [`Self::merge_all`].
    pub fn union_with<'a>(
        &mut self,
        others: impl IntoIterator<Item: Into<ScalableRsqfView<'a>>>,
    ) -> Result<(), Error> {
        let others = self.checked(others)?;
        *self = self.united(others.iter().flat_map(|other| other.list()))?;
        Ok(())
    }

    /// [`Self::union_with`] for plain filters or their views.
    pub fn union_with_rsqf<'a>(
        &mut self,
        others: impl IntoIterator<Item: Into<RsqfView<'a>>>,
    ) -> Result<(), Error> {
        *self = self.united(self.checked_rsqf(others)?.iter())?;
        Ok(())
    }

    /// Frees empty tables and the room in the others, in linear time. Fails if memory runs out.
    ///
    /// A table keeps its room if its keys would crowd a smaller one, as sorted hashes do.
    pub fn shrink_to_fit(&mut self) -> Result<(), Error> {
        let mut tables = Vec::new();
        for table in self.tables.iter().filter(|table| table.len() > 0) {
            try_reserve(&mut tables, 1)?;
            tables.push(self.settings.sum(&[table])?);
        }
        *self = Self::of(self.settings, tables);
        Ok(())
    }

    fn checked<'a>(
        &self,
        others: impl IntoIterator<Item: Into<ScalableRsqfView<'a>>>,
    ) -> Result<Vec<ScalableRsqfView<'a>>, Error> {
        let others = batch::try_collect(others.into_iter().map(Into::into))?;
        if others.iter().any(|other| other.seed() != self.seed()) {
            return Err(different_seeds());
        }
        others.iter().try_for_each(ScalableRsqfView::verify).map(|()| others)
    }

    fn checked_rsqf<'a>(
        &self,
        others: impl IntoIterator<Item: Into<RsqfView<'a>>>,
    ) -> Result<Vec<Table<'a>>, Error> {
        let others = batch::try_collect(others.into_iter().map(|other| other.into().store))?;
        if others.iter().any(|other| other.terms.seed != self.seed()) {
            return Err(different_seeds());
        }
        others.iter().try_for_each(Store::verify).map(|()| others)
    }

    fn absorb<'t, 'a: 't>(
        &mut self,
        others: impl Iterator<Item = &'t Table<'a>>,
    ) -> Result<(), Error> {
        let others = in_order(others.map(|table| -> &Table<'t> { table }))?;
        Change::run(self, |change| {
            others.chunk_by(same_bits).try_for_each(|parts| change.absorb(parts))
        })
    }

    fn united<'t, 'a: 't>(
        &'t self,
        others: impl Iterator<Item = &'t Table<'a>>,
    ) -> Result<ScalableRsqf, Error> {
        let others = others.map(|table| -> &Table<'t> { table });
        let mut tables = Vec::new();
        for parts in in_order(self.list().iter().chain(others))?.chunk_by(same_bits) {
            let table = self.settings.union(parts, &tables)?;
            try_reserve(&mut tables, 1)?;
            tables.extend((table.len() > 0).then_some(table));
        }
        tables.reverse();
        Ok(Self::of(self.settings, tables))
    }
}
