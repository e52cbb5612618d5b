//! The first reference: exact multisets of fingerprints, and what each call must do to them.
//!
//! | Module | Calls |
//! |---|---|
//! | This one | On keys |
//! | `whole` | On a whole filter of one table |
//! | `ladder` | Those in which a scalable filter differs |

mod ladder;
mod table;
mod whole;

pub use table::{Table, cut};

use crate::filter::{Call, Filter, Kind, Reply};
use crate::program::Way;
use ladder::Ladder;
use rsqf::Error;

/// The most copies that a key may have.
pub const MAX_COPIES: u128 = 1024;

/// The most keys that a filter may be asked to hold.
const MAX_CAPACITY: usize = 1 << if usize::BITS < 64 { 29 } else { 46 };

/// The variant of an [`Error`] that a well-formed call can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Refusal {
    Full,
    TooManyCopies,
    CountOverflow,
    RateTooHigh,
    Incompatible,
    WrongKind,
    NotASubset,
    InvalidParameter,
}

impl From<&Error> for Refusal {
    fn from(error: &Error) -> Self {
        match error {
            Error::Full { .. } => Refusal::Full,
            Error::TooManyCopies { .. } => Refusal::TooManyCopies,
            Error::CountOverflow { .. } => Refusal::CountOverflow,
            Error::RateTooHigh { .. } => Refusal::RateTooHigh,
            Error::Incompatible { .. } => Refusal::Incompatible,
            Error::WrongKind { .. } => Refusal::WrongKind,
            Error::NotASubset { .. } => Refusal::NotASubset,
            Error::InvalidParameter { .. } => Refusal::InvalidParameter,
            other => panic!("no well-formed call may give this: {other}"),
        }
    }
}

/// What a call must give. Where it has several faults, it may name any.
pub type Expected<T> = Result<T, Vec<Refusal>>;

/// Fails with each refusal whose cause holds.
fn refuse<const N: usize>(causes: [(bool, Refusal); N]) -> Expected<()> {
    let refusals: Vec<_> =
        causes.into_iter().filter_map(|(holds, refusal)| holds.then_some(refusal)).collect();
    if refusals.is_empty() { Ok(()) } else { Err(refusals) }
}

/// All that a filter must hold and promise.
#[derive(Clone, Debug)]
pub struct Reference {
    /// Whose rules it follows.
    pub kind: Kind,
    /// The longest fingerprints first. Only a scalable filter has any other number than one.
    pub tables: Vec<Table>,
    /// The promise.
    pub rate: f64,
    /// The most keys, unless it is scalable.
    max: usize,
    /// Its rungs, if it is scalable.
    pub ladder: Option<Ladder>,
}

impl Reference {
    /// What `filter` has now.
    pub fn of(filter: &dyn Filter) -> Reference {
        let (facts, of) = (filter.facts(), filter.type_of());
        let tables = filter
            .tables()
            .into_iter()
            .map(|(bits, entries)| Table::of(bits, facts.value_bits, entries));
        let ladder = of.is_scalable().then(|| Ladder::of_file(&filter.bytes()));
        Reference {
            kind: of.kind(),
            tables: tables.collect(),
            rate: facts.promised,
            max: facts.max_capacity,
            ladder,
        }
    }

    /// Whether it has counts, and not a slot for each copy.
    pub fn counts(&self) -> bool {
        matches!(self.kind, Kind::Counts | Kind::Exact)
    }

    /// The count of `hash`, in all the tables.
    pub fn count(&self, hash: u64) -> u64 {
        self.tables.iter().map(|table| table.count(hash) as u64).sum()
    }

    /// The sum of the counts.
    pub fn total(&self) -> u128 {
        self.tables.iter().map(Table::total).sum()
    }

    /// What a capacity limits.
    pub fn keys(&self) -> usize {
        if self.counts() { self.tables[0].distinct() } else { self.total() as usize }
    }

    /// The most keys that it may come to.
    pub fn max_capacity(&self) -> usize {
        self.ladder.map_or(self.max, |_| {
            self.rooms().iter().fold(self.keys(), |sum, room| sum.saturating_add(room.1))
        })
    }

    /// The shortest fingerprints that it has.
    pub fn shortest(&self) -> u32 {
        self.tables.last().map_or(64, |table| table.bits)
    }

    /// The table for fingerprints of `bits`, which it makes if need be.
    fn table(&mut self, bits: u32) -> &mut Table {
        let index = self.tables.partition_point(|table| table.bits > bits);
        if self.tables.get(index).is_none_or(|table| table.bits != bits) {
            self.tables.insert(index, Table::of::<u64>(bits, 0, []));
        }
        &mut self.tables[index]
    }

    /// Sets a count, unless that is one key too many.
    fn set(&mut self, hash: u64, count: u128) -> Expected<Reply> {
        let is_new = count > 0 && self.count(hash) == 0;
        refuse([
            (is_new && self.keys() >= self.max, Refusal::Full),
            (count > u64::MAX.into(), Refusal::CountOverflow),
        ])?;
        self.tables[0].put(hash, count);
        Ok(Reply::Done)
    }

    /// Adds to a count, or adds one copy.
    pub fn add(&mut self, hash: u64, n: u64) -> Expected<Reply> {
        if self.counts() {
            self.set(hash, u128::from(self.count(hash)) + u128::from(n))?;
            return Ok(self.count(hash).into());
        } else if self.kind == Kind::Set && self.count(hash) > 0 {
            return Ok(false.into());
        }
        let open = match self.ladder {
            Some(_) => self.rooms().first().map(|room| room.0),
            None => (self.keys() < self.max).then(|| self.shortest()),
        };
        let table = self.table(open.ok_or(vec![Refusal::Full])?);
        refuse([(table.copies(hash) >= MAX_COPIES, Refusal::TooManyCopies)])?;
        table.put(hash, table.count(hash) + 1);
        Ok(if self.kind == Kind::Set { true.into() } else { Reply::Done })
    }

    fn add_all(&mut self, entries: &[(u64, u64)], way: Way) -> Expected<Reply> {
        let (mut after, takes_all) =
            (self.clone(), matches!(self.kind, Kind::Copies | Kind::Pairs));
        let replies =
            entries.iter().map(|&(hash, n)| after.add(hash, n)).collect::<Expected<Vec<_>>>();
        // A batch that is known to be too long may be refused for that first.
        let is_too_long = takes_all && self.keys() + entries.len() > self.max_capacity();
        let replies = replies.map_err(|first| {
            [first, Vec::from_iter(is_too_long.then_some(Refusal::Full))].concat()
        })?;
        let new = after.keys() - std::mem::replace(self, after).keys();
        Ok(match (self.kind, way) {
            (Kind::Set, Way::Other) => {
                Reply::Marks(replies.into_iter().map(|reply| reply == true.into()).collect())
            }
            (Kind::Set, _) => new.into(),
            _ => Reply::Done,
        })
    }

    /// Takes from the longest match, and says how much there was.
    fn remove(&mut self, hash: u64, n: u64) -> u64 {
        let Some(table) = self.tables.iter_mut().find(|table| table.count(hash) > 0) else {
            return 0;
        };
        let old = table.count(hash);
        table.put(hash, old.saturating_sub(n.into()));
        old as u64
    }

    fn replace(&mut self, hash: u64, value: u64) -> Expected<Reply> {
        let value_bits = self.tables[0].value_bits;
        refuse([(value >> value_bits != 0, Refusal::InvalidParameter)])?;
        let (found, new) = (self.remove(hash, 1) > 0, hash >> value_bits << value_bits | value);
        let table = &mut self.tables[0];
        table.put(new, table.count(new) + u128::from(found));
        Ok(found.into())
    }

    /// Makes the call, unless such a filter lacks it. `capacity` is the filter's, which no rule fixes.
    pub fn call(&mut self, call: &Call<'_>, capacity: usize) -> Option<Expected<Reply>> {
        let outcome = match (*call, self.kind) {
            (Call::Add(hash, n), _) => self.add(hash, n),
            (Call::AddAll(entries, way), _) => self.add_all(entries, way),
            (Call::Set(hash, n), Kind::Exact) => self.set(hash, n.into()),
            (Call::Set(hash, value), Kind::Pairs) => self.replace(hash, value),
            (Call::Set(..), _) | (Call::Remove(..) | Call::RemoveAll(..), Kind::Set) => {
                return None;
            }
            (Call::Remove(hash, n), _) if self.counts() => {
                Ok(self.remove(hash, n).saturating_sub(n).into())
            }
            (Call::Remove(hash, n), _) => Ok((self.remove(hash, n) > 0).into()),
            (Call::RemoveAll(hashes, _), _) => {
                let removed = hashes.iter().filter(|&&hash| self.remove(hash, 1) > 0).count();
                Ok(if self.counts() { Reply::Done } else { removed.into() })
            }
            _ => {
                let after = if self.ladder.is_some() {
                    self.scalable_call(call)
                } else {
                    self.whole_call(call, capacity)
                };
                after?.map(|after| *self = after).map(Reply::from)
            }
        };
        if self.ladder.is_some() {
            self.tables.retain(|table| table.total() > 0);
        }
        Some(outcome)
    }
}
