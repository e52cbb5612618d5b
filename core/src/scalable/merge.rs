//! Merges, intersections and shrinking.
//!
//! The tables of a part are cut to a rung that has room for them, as if their keys were inserted. Any
//! other table is joined to the one with its own fingerprint length, and is never cut.

use super::change::Touched;
use super::keys::absent_from;
use super::{Ladder, Scalable};
use crate::store::{Input, check_alike};
use crate::vectors::{collect_each, try_collect};
use crate::{Config, Fingerprinted, Layout, Result, Store, Takes};
use alloc::vec::Vec;
use rsqf_kernel::{CHUNK, Source, try_reserve};

/// An insert costs about as much as writing this many keys to a fresh table.
const INSERT_PRICE: usize = 8;

/// The tables of a filter to be merged.
pub struct Inputs<'s> {
    pub(crate) config: Config,
    pub(crate) is_part: bool,
    pub(crate) tables: Vec<Input<'s, u64>>,
}

impl<'s> Inputs<'s> {
    /// Those of a plain filter.
    pub(crate) fn plain(table: Input<'s, u64>) -> Result<Self> {
        Ok(Inputs { config: table.config, is_part: false, tables: try_collect([table])? })
    }
}

impl<'a, L: Layout<'a>> Scalable<'a, L> {
    pub(crate) fn inputs(&self) -> Result<Inputs<'_>> {
        let tables = try_collect(self.tables().iter().map(Store::input))?;
        Ok(Inputs { config: self.config, is_part: self.ladder.is_part, tables })
    }

    fn check_alike(&self, other: &Inputs<'_>) -> Result<()> {
        let table =
            Input::<u64> { config: other.config, len: 0, weight: 0, slots: 0, table: &Vec::new() };
        check_alike(&self.config, &[table]).map(drop)
    }

    /// Adds the entries of `others`, and promises `rate` from then on.
    pub(crate) fn merge(&mut self, others: &[Inputs<'_>], rate: f64) -> Result<()> {
        others.iter().try_for_each(|other| self.check_alike(other))?;
        let tables = |is_part| {
            let filters = others.iter().filter(move |other| other.is_part == is_part);
            filters.flat_map(|other| &other.tables).filter(|table| table.len > 0).copied()
        };
        // Shorter fingerprints go first, since in a set they may stand for longer ones.
        let mut whole = try_collect(tables(false))?;
        whole.sort_unstable_by_key(|table| table.config.fingerprint_bits);
        let (used, promised) = (self.used(), self.config.rate);
        self.change(|this, touched| {
            if rate != promised {
                (this.config.rate, this.ladder) = (rate, Ladder::new(rate, this.ladder.is_part)?);
            }
            for alike in
                whole.chunk_by(|a, b| a.config.fingerprint_bits == b.config.fingerprint_bits)
            {
                this.take(touched, alike, false)?;
            }
            tables(true).try_for_each(|table| this.take(touched, &[table], true))?;
            if this.used() > used || rate < promised { this.check_promise() } else { Ok(()) }
        })
    }

    /// Adds the entries of `tables`, which have one fingerprint length. It `may_cut` them.
    fn take(
        &mut self,
        touched: &mut Touched<L>,
        tables: &[Input<'_, u64>],
        may_cut: bool,
    ) -> Result<()> {
        if !self.config.is_set {
            return self.join(touched, tables, may_cut);
        }
        // Only what is new may decide which rung takes it, and how far that grows.
        tables.iter().try_for_each(|table| {
            let new = self.absent(table)?;
            let (len, weight) = (new.len(), new.len());
            if len > 0 {
                self.join(touched, &[Input { len, weight, table: &new, ..*table }], may_cut)
            } else {
                Ok(())
            }
        })
    }

    /// The fingerprints of `input` that none here stands for. Tables with longer ones cannot be asked.
    fn absent(&self, input: &Input<'_, u64>) -> Result<Vec<u64>> {
        let can_tell =
            |table: &&Store<L>| table.config.fingerprint_bits <= input.config.fingerprint_bits;
        let (mut entries, mut chunk, mut absent) = (input.table.read()?, [0; CHUNK], Vec::new());
        try_reserve(&mut absent, input.len)?;
        while let len @ 1.. = entries.fill(&mut chunk) {
            absent.extend_from_slice(absent_from(
                self.tables().iter().filter(can_tell),
                &mut chunk[..len],
            ));
        }
        Ok(absent)
    }

    /// Puts all of `inputs` in one table.
    fn join(
        &mut self,
        touched: &mut Touched<L>,
        inputs: &[Input<'_, u64>],
        may_cut: bool,
    ) -> Result<()> {
        let (own_bits, mut left) =
            (inputs[0].config.fingerprint_bits, inputs.iter().map(|one| one.len).sum());
        // Sorted keys that were split between two rungs would crowd one end of each.
        let rung = self.rooms().find(|&(bits, room)| may_cut && bits <= own_bits && left <= room);
        let bits = rung.map_or(own_bits, |(bits, _)| bits);
        let (config, (table, undo)) = (self.table_config(bits), self.table(touched, bits)?);
        if left >= table.len() / INSERT_PRICE {
            let all = try_collect(inputs.iter().copied().chain([table.input()]))?;
            let sum = Store::sum(Config { capacity: table.config.capacity, ..config }, &all)?;
            undo.replace(table, sum);
            return Ok(());
        }
        // Writing the table afresh for each of many small merges would take quadratic time.
        let (quota, mut chunk, mut added) = (config.max_capacity, [0; CHUNK], [0; CHUNK]);
        for input in inputs {
            let mut entries = input.table.read()?;
            while let len @ 1.. = entries.fill(&mut chunk) {
                let rest = &mut &chunk[..len];
                undo.foresee(table, quota, left)?;
                match config.is_set {
                    true => undo.add_absent(table, quota, rest, &mut added).map(drop),
                    false => undo.add_noted(table, quota, rest, &L::add_each),
                }?;
                table.check_done(rest)?;
                left -= len;
            }
        }
        Ok(())
    }

    /// What both have, as a filter like `self` but for the higher of their rates. Each table meets each
    /// of the other's, since a key may be in any two.
    pub(crate) fn intersection(
        &self,
        other: &Inputs<'_>,
        is_set: bool,
    ) -> Result<Scalable<'static>> {
        let rate = self.config.rate.max(other.config.rate);
        let mut both: Scalable<'static> = Scalable::new(Config { rate, is_set, ..self.config })?;
        [&self.inputs()?, other].into_iter().try_for_each(|side| both.check_alike(side))?;
        for (own, &theirs) in self
            .tables()
            .iter()
            .flat_map(|own| other.tables.iter().map(move |theirs| (own, theirs)))
        {
            let like = both.table_config(own.config.fingerprint_bits);
            let common = Store::<L>::intersection(like, &[own.input(), theirs])?;
            both.merge(&[Inputs::plain(common.input())?], rate)?;
        }
        Ok(both)
    }

    /// Frees empty tables and the room in the others.
    pub(crate) fn shrink_to_fit(&mut self) -> Result<()> {
        let in_use = try_collect(self.tables().iter().filter(|table| table.len() > 0))?;
        let tables = collect_each(
            in_use
                .into_iter()
                .map(|table| table.fitted(Config { capacity: table.len(), ..table.config })),
        )?;
        *self = Self::of(self.config, self.ladder, tables);
        Ok(())
    }
}
