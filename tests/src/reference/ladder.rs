//! Where a scalable filter must put its keys, by docs/scalable.md.

use super::whole::intersection;
use super::{Expected, MAX_CAPACITY, MAX_COPIES, Reference, Refusal, Table, refuse};
use crate::filter::{Call, Kind, Make};
use crate::program::Combination;

const ALL_HASHES: f64 = (1u128 << 64) as f64;

/// What fixes the rungs.
#[derive(Clone, Copy, Debug)]
pub struct Ladder {
    rate: f64,
    is_part: bool,
}

impl Ladder {
    /// No call tells these, so they come from the header.
    pub(super) fn of_file(file: &[u8]) -> Ladder {
        Ladder {
            rate: f64::from_le_bytes(file[28..36].try_into().unwrap()),
            is_part: file[26] & 2 != 0,
        }
    }

    /// The fingerprint length and the quota of each rung.
    fn rungs(self) -> Vec<(u32, u128)> {
        let (rate, mut rungs) = (self.rate, Vec::new());
        let quota = |share: f64, bits: u32| (share * 2f64.powi(bits as i32)) as u128;
        for number in 0..5 {
            let bits = (16 + 6 * number + (5.0 / rate).log2().ceil() as u32).min(64);
            rungs.push((
                bits,
                quota(
                    if bits == 64 { rate - rate / 5.0 * f64::from(number) } else { rate / 5.0 },
                    bits,
                ),
            ));
        }
        rungs.dedup_by_key(|rung| rung.0);
        let last = rungs[rungs.len() - 1].0;
        if self.is_part { vec![(last, quota(rate, last))] } else { rungs }
    }
}

impl Reference {
    /// The hashes that its copies match, if all differ.
    fn used(&self) -> u128 {
        self.tables.iter().map(|table| table.total() << (64 - table.bits)).sum()
    }

    fn budget(&self) -> u128 {
        if self.rate < 1.0 { (self.rate * ALL_HASHES) as u128 } else { u128::MAX }
    }

    /// The length and the room of each rung that has any, the first one first.
    pub(super) fn rooms(&self) -> Vec<(u32, usize)> {
        let (mut free, mut rooms) = (self.budget().saturating_sub(self.used()), Vec::new());
        for (bits, quota) in self.ladder.unwrap().rungs().into_iter().rev() {
            let held = self.tables.iter().find(|table| table.bits == bits).map_or(0, Table::total);
            let room = quota.saturating_sub(held).min(free >> (64 - bits));
            free -= room << (64 - bits);
            // The budget is spent alike on every machine, but a table holds only what this one can.
            let room = room.min(MAX_CAPACITY as u128 - held);
            rooms.splice(0..0, (room > 0).then_some((bits, room as usize)));
        }
        rooms
    }

    /// The share of all hashes that it would match with every rung full of different keys.
    pub fn share_with_full_rungs(&self) -> f64 {
        let coming: u128 =
            self.rooms().into_iter().map(|(bits, room)| (room as u128) << (64 - bits)).sum();
        ((self.used() + coming) as f64 / ALL_HASHES).min(1.0)
    }

    /// Adds the copies in `table`: if it is a part's, to the first rung that has room for them all.
    fn take(&mut self, table: &Table, is_part: bool) -> Expected<()> {
        let (is_set, shorter) =
            (self.kind == Kind::Set, self.tables.iter().filter(|own| own.bits <= table.bits));
        let is_new =
            |entry: &(u64, u128)| !is_set || shorter.clone().all(|own| own.count(entry.0) == 0);
        let new = table.like(table.bits, table.entries().filter(is_new));
        let rung = self
            .rooms()
            .into_iter()
            .find(|&(bits, room)| is_part && bits <= new.bits && new.total() <= room as u128);
        let own = self.table(rung.map_or(new.bits, |rung| rung.0));
        new.entries()
            .for_each(|(hash, n)| own.put(hash, if is_set { 1 } else { own.count(hash) + n }));
        refuse([(
            new.entries().any(|(hash, _)| own.count(hash) > MAX_COPIES),
            Refusal::TooManyCopies,
        )])
    }

    /// The same with `tables` added, in their order, and `rate` promised.
    fn with_tables<'t>(
        &self,
        tables: impl IntoIterator<Item = &'t Table>,
        is_part: bool,
        rate: f64,
    ) -> Expected<Reference> {
        let mut after = self.clone();
        if rate != self.rate {
            (after.rate, after.ladder) =
                (rate, self.ladder.map(|ladder| Ladder { rate: rate.min(0.25), ..ladder }));
        }
        tables.into_iter().try_for_each(|table| after.take(table, is_part))?;
        // One part in 1,024 of the rate stays for inserts.
        let is_over = after.used() + after.used() / 1023 > after.budget();
        refuse([(
            is_over && (after.used() > self.used() || rate < self.rate),
            Refusal::RateTooHigh,
        )])
        .map(|()| after)
    }

    fn merge_tables(&self, other: &Reference, times: usize, rate: f64) -> Expected<Reference> {
        self.check_takes(other)?;
        match other.ladder {
            Some(Ladder { is_part: true, .. }) => {
                self.with_tables((0..times).flat_map(|_| &other.tables), true, rate)
            }
            _ => self.with_tables(
                other.tables.iter().rev().flat_map(|table| vec![table; times]),
                false,
                rate,
            ),
        }
    }

    pub(super) fn scalable_call(&self, call: &Call<'_>) -> Option<Expected<Reference>> {
        Some(match *call {
            Call::Reserve(more) => {
                refuse([(self.keys() + more > self.max_capacity(), Refusal::Full)])
                    .map(|()| self.clone())
            }
            Call::Shrink => Ok(self.clone()),
            Call::Clear => Ok(Reference { tables: Vec::new(), ..*self }),
            Call::SetRate(rate) => self.with_tables([], false, self.named(rate)),
            Call::Merge(other, times) => self.merge_tables(other.reference, times, self.rate),
            Call::MergeWithin(other, rate) if other.reference.ladder.is_some() => {
                self.merge_tables(other.reference, 1, self.named(rate))
            }
            _ => return None,
        })
    }

    /// Each table meets each of the other's.
    fn common(&self, other: &Reference) -> Expected<Reference> {
        let rate = self.rate.max(other.rate);
        let ladder = Some(Ladder { rate: rate.min(0.25), is_part: false });
        let mut both = Reference { tables: Vec::new(), rate, ladder, ..*self };
        self.check_takes(other)?;
        for (own, theirs) in
            self.tables.iter().flat_map(|own| other.tables.iter().map(move |theirs| (own, theirs)))
        {
            both = both.with_tables([&intersection(own, theirs)], false, rate)?;
        }
        both.tables.retain(|table| table.total() > 0);
        Ok(both)
    }

    pub(super) fn scalable_make(&self, make: &Make<'_>) -> Option<Expected<Reference>> {
        let once =
            |table: &Table| table.like(table.bits, table.entries().map(|(hash, _)| (hash, 1)));
        Some(match *make {
            Make::EmptyLike => Ok(Reference {
                tables: Vec::new(),
                ladder: self.ladder.map(|ladder| Ladder { is_part: true, ..ladder }),
                ..*self
            }),
            Make::IntoSet if self.kind == Kind::Copies => Ok(Reference {
                kind: Kind::Set,
                tables: self.tables.iter().map(once).collect(),
                ..*self
            }),
            Make::Combine(other, Combination::Intersection) if other.reference.ladder.is_some() => {
                self.common(other.reference)
            }
            _ => return None,
        })
    }
}
