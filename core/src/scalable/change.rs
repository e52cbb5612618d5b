//! Changes to any of a scalable filter's tables, done whole or not at all: each table that a change
//! touches gets an [`Undo`] of its own.

use super::Scalable;
use super::ladder::Rung;
use crate::store::Undo;
use crate::{Error, Layout, Pause, Result, Store, Takes};
use alloc::vec::Vec;
use rsqf_kernel::try_reserve;

/// The tables that a change has touched.
pub struct Touched<L> {
    tables: Vec<Table<L>>,
    /// A crowd that the first of them has already told of.
    pub(super) crowd: Option<Pause>,
}

struct Table<L> {
    bits: u32,
    is_new: bool,
    undo: Undo<L>,
}

impl<'a, L: Layout<'a>> Scalable<'a, L> {
    /// Runs `change`, and undoes it if it fails.
    pub(super) fn change<T>(
        &mut self,
        change: impl FnOnce(&mut Self, &mut Touched<L>) -> Result<T>,
    ) -> Result<T> {
        let (config, ladder, mut touched) =
            (self.config, self.ladder, Touched { tables: Vec::new(), crowd: None });
        self.open = (0, 0);
        change(self, &mut touched).inspect_err(|_| {
            (self.config, self.ladder) = (config, ladder);
            for Table { bits, is_new, undo } in touched.tables {
                match self.position(bits) {
                    Ok(index) if is_new => drop(self.list().remove(index)),
                    Ok(index) => undo.roll_back_noted(&mut self.list()[index]),
                    Err(_) => {}
                }
            }
        })
    }

    /// The table with fingerprints of `bits`, which it makes if need be, and the way to change it.
    pub(super) fn table<'s>(
        &'s mut self,
        Touched { tables: touched, crowd }: &'s mut Touched<L>,
        bits: u32,
    ) -> Result<(&'s mut Store<L>, &'s mut Undo<L>)> {
        try_reserve(touched, 1)?;
        let position = self.position(bits);
        let (Ok(index) | Err(index)) = position;
        if position.is_err() {
            let table = Store::empty(self.table_config(bits))?;
            try_reserve(self.list(), 1)?;
            self.list().insert(index, table);
        }
        let table = &mut self.list()[index];
        let number = touched.iter().position(|table| table.bits == bits).unwrap_or_else(|| {
            touched.push(Table {
                bits,
                is_new: position.is_err(),
                undo: Undo::new(table, crowd.take()),
            });
            touched.len() - 1
        });
        Ok((table, &mut touched[number].undo))
    }

    /// Adds a copy of each hash. `later` more are sure to follow.
    pub(super) fn add(
        &mut self,
        touched: &mut Touched<L>,
        mut rest: &[u64],
        later: usize,
    ) -> Result<()> {
        while !rest.is_empty() {
            let Rung { bits, quota } = self.open_rung()?;
            let (table, undo) = self.table(touched, bits)?;
            undo.foresee(table, quota, rest.len().saturating_add(later))?;
            undo.add_noted(table, quota, &mut rest, &L::add_each)?;
        }
        Ok(())
    }

    /// Makes room for `additional` keys, in the tables that will take them.
    pub(crate) fn reserve(&mut self, mut additional: usize) -> Result<()> {
        if additional > self.rooms().fold(0usize, |sum, (_, room)| sum.saturating_add(room)) {
            return Err(Error::Full { capacity: self.max_capacity() });
        }
        self.change(|this, touched| {
            for (bits, room) in this.rooms() {
                if additional > 0 {
                    let ((table, undo), keys) = (this.table(touched, bits)?, room.min(additional));
                    undo.foresee(table, table.contents.len() + room, keys)?;
                    additional -= keys;
                }
            }
            Ok(())
        })
    }
}
