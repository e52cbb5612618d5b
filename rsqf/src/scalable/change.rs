//! Changes to any of a scalable filter's tables, done whole or not at all.

use super::ladder::Rung;
use super::{ScalableRsqf, Settings, Table};
use crate::Error;
use alloc::vec::Vec;
use rsqf_core::error::out_of_hashes;
use rsqf_core::{Allowance, Blank, Kind, Owned, Pause, Store, Takes, Tentative, Terms};
use rsqf_core::{batch::CHUNK, copies};
use rsqf_kernel::{Chunked, Multiset, Source, try_reserve};

impl Settings {
    /// A table with room for `capacity`, and all that `source` gives. That must not be more.
    pub(super) fn table(
        &self,
        bits: u32,
        capacity: usize,
        source: impl Source<Item = u64>,
    ) -> Result<Table<'static>, Error> {
        let slots = Multiset::slots_for(capacity, bits)?;
        let contents = Multiset::write(Blank::new(bits, self.token), slots, source)?;
        let (kind, seed) = (Kind::MEMBERSHIP, self.seed);
        Ok(Store::new(contents, Terms { kind, seed, capacity, max_capacity: capacity }))
    }
}

impl ScalableRsqf {
    /// Where the table with fingerprints of `bits` is, or would go.
    pub(super) fn position(&self, bits: u32) -> Result<usize, usize> {
        self.tables.binary_search_by(|table| bits.cmp(&table.fingerprint_bits()))
    }

    /// The first rung with room.
    pub(super) fn open_rung(&self) -> Result<Rung, Error> {
        let ladder = &self.settings.ladder;
        let len = |bits| self.position(bits).map_or(0, |index| self.tables[index].len());
        let open = ladder.rungs.iter().find(|rung| len(rung.bits) < rung.quota);
        open.copied().ok_or_else(|| out_of_hashes(ladder.capacity()))
    }
}

/// A change under way.
pub struct Change<'f> {
    pub filter: &'f mut ScalableRsqf,
    parts: Vec<Part>,
    /// The list's first allocation, if it has needed a larger one.
    old_list: Option<Vec<Table<'static>>>,
}

/// What a change has done to one table.
struct Part {
    bits: u32,
    is_new: bool,
    tentative: Tentative<Multiset<'static>>,
}

impl Change<'_> {
    /// Runs `change`, and undoes it if it fails.
    pub fn run(
        filter: &mut ScalableRsqf,
        change: impl FnOnce(&mut Change<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        filter.open = (0, 0);
        let mut this = Change { filter, parts: Vec::new(), old_list: None };
        change(&mut this).inspect_err(|_| this.undo())
    }

    fn undo(self) {
        for Part { bits, is_new, mut tentative } in self.parts {
            match self.filter.position(bits) {
                Ok(index) if is_new => drop(self.filter.tables.remove(index)),
                Ok(index) => tentative.undo(&mut self.filter.tables[index]),
                Err(_) => {}
            }
        }
        if let Some(mut list) = self.old_list {
            list.append(&mut self.filter.tables);
            self.filter.tables = list;
        }
    }

    /// The table with fingerprints of `bits`, which it makes if need be, and the way to change it.
    pub fn table(
        &mut self,
        bits: u32,
    ) -> Result<(&mut Table<'static>, &mut Tentative<Multiset<'static>>), Error> {
        try_reserve(&mut self.parts, 1)?;
        let position = self.filter.position(bits);
        let (Ok(index) | Err(index)) = position;
        let ScalableRsqf { settings, tables, .. } = &mut *self.filter;
        if position.is_err() {
            let (table, mut list) =
                (settings.table(bits, 0, Chunked(core::iter::empty()))?, Vec::new());
            try_reserve(&mut list, tables.len() + 1)?;
            list.append(tables);
            list.insert(index, table);
            self.old_list.get_or_insert(core::mem::replace(tables, list));
        }
        let part = self.parts.iter().position(|part| part.bits == bits).unwrap_or_else(|| {
            let tentative = Tentative::new(&tables[index]);
            self.parts.push(Part { bits, is_new: position.is_err(), tentative });
            self.parts.len() - 1
        });
        Ok((&mut tables[index], &mut self.parts[part].tentative))
    }

    /// Adds a copy of each hash. `later` more are sure to follow. `pause` is why the open table has
    /// already refused the first, if it has.
    pub fn add(
        &mut self,
        mut rest: &[u64],
        later: usize,
        mut pause: Option<Pause>,
    ) -> Result<(), Error> {
        while !rest.is_empty() {
            let rung = self.filter.open_rung()?;
            self.add_to(rung, &mut rest, later, pause.take())?;
        }
        Ok(())
    }

    /// [`Self::add`] as far as one rung has room.
    pub fn add_to(
        &mut self,
        Rung { bits, quota }: Rung,
        rest: &mut &[u64],
        later: usize,
        mut pause: Option<Pause>,
    ) -> Result<(), Error> {
        let (table, tentative) = self.table(bits)?;
        let foreseen = table.len().saturating_add(rest.len()).saturating_add(later).min(quota);
        let allowance = Allowance { kind: Kind::SCALABLE, quota, foreseen };
        tentative.add(table, rest, allowance, |contents, rest, limit, added| {
            let all = *rest;
            let outcome = pause.take().map_or_else(|| contents.add_each(rest, limit), Err);
            let taken = &all[..all.len() - rest.len()];
            added.iter_mut().zip(taken).for_each(|(slot, &hash)| *slot = hash);
            (taken.len(), outcome)
        })
    }

    /// Adds each of a chunk of hashes that no table has by its turn. It overwrites them.
    pub fn add_absent(&mut self, mut hashes: &mut [u64]) -> Result<(), Error> {
        while !hashes.is_empty() {
            let rung = self.filter.open_rung();
            // The open table tests each hash as it adds it.
            let is_open = |table: &Table<'_>| {
                rung.as_ref().is_ok_and(|rung| rung.bits == table.fingerprint_bits())
            };
            for table in self.filter.tables.iter().filter(|table| !is_open(table)) {
                hashes = absent_from(table, hashes);
            }
            if hashes.is_empty() {
                break;
            }
            let (Rung { bits, quota }, mut rest) = (rung?, &hashes[..]);
            let (table, tentative) = self.table(bits)?;
            let allowance = Allowance { kind: Kind::SCALABLE, quota, foreseen: 0 };
            tentative.add(table, &mut rest, allowance, copies::add_absent)?;
            let done = hashes.len() - rest.len();
            hashes = &mut hashes[done..];
        }
        Ok(())
    }
}

/// Moves those of a chunk of hashes that `table` lacks to the front, and returns them.
fn absent_from<'h>(table: &Table<'_>, hashes: &'h mut [u64]) -> &'h mut [u64] {
    let (mut found, mut kept) = ([false; CHUNK], 0);
    table.contents.contains_each(hashes, &mut found[..hashes.len()]);
    for i in 0..hashes.len() {
        hashes[kept] = hashes[i];
        kept += usize::from(!found[i]);
    }
    &mut hashes[..kept]
}
