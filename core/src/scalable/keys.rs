//! Lookups, inserts and removes.
//!
//! A key goes to the first rung with room. A remove takes the longest fingerprint that matches. If that was
//! another key's, the removed key's own shorter one begins the other's hash too, and stands for it from then on.
//! So no key is lost, even after merges.

use super::Scalable;
use super::change::Touched;
use super::ladder::Rung;
use crate::batch::{self, Batch, PIECE, Stream};
use crate::{Fingerprinted, Layout, Membership, Pause, Result, Store};

/// How many keys ahead a batch of removes asks for cache lines.
const AHEAD: usize = 16;

/// Moves those of at most [`PIECE`] hashes that no table has to the front, and returns them.
pub(super) fn absent_from<'h, 't, 'a, L: Layout<'a> + 't>(
    tables: impl Iterator<Item = &'t Store<L>>,
    mut hashes: &'h mut [u64],
) -> &'h mut [u64] {
    batch::with_buffer(hashes.len(), |found| {
        for table in tables {
            let mut kept = 0;
            table.contains_each(hashes, &mut found[..hashes.len()]);
            for i in 0..hashes.len() {
                hashes[kept] = hashes[i];
                kept += usize::from(!found[i]);
            }
            hashes = &mut hashes[..kept];
        }
        hashes
    })
}

impl<'a, L: Layout<'a>> Scalable<'a, L> {
    /// Asks each table in turn about the hashes that none has had so far. There are at most `N`.
    fn contains_piece<const N: usize>(&self, hashes: &[u64], found: &mut [bool]) {
        let (mut left, mut origins, mut answers) = ([0; N], [0; N], [false; N]);
        let mut len = hashes.len();
        left[..len].copy_from_slice(hashes);
        origins.iter_mut().zip(0u16..).for_each(|(origin, i)| *origin = i);
        found.fill(false);
        for table in self.tables() {
            table.contains_each(&left[..len], &mut answers[..len]);
            let mut kept = 0;
            for i in 0..len.min(N) {
                found[usize::from(origins[i])] = answers[i];
                (left[kept % N], origins[kept % N]) = (left[i], origins[i]);
                kept += usize::from(!answers[i]);
            }
            len = kept;
        }
    }

    /// Notes which table takes the next keys, if it is there already.
    fn reopen(&mut self) {
        if let Ok(rung) = self.open_rung()
            && let Ok(index) = self.position(rung.bits)
        {
            self.open = (index, rung.quota);
        }
    }

    #[inline(never)]
    fn insert_with_help(&mut self, hash: u64, mut pause: Pause) -> Result<()> {
        // After a remove, it is often enough to find the open table again.
        if matches!(pause, Pause::Limit) {
            self.reopen();
            match self.insert_unaided(hash) {
                Ok(()) => return Ok(()),
                Err(next) => pause = next,
            }
        }
        self.all_or_none(pause.if_crowd(), |this, touched| this.add(touched, &[hash], 0))
    }
}

impl<'a, L: Layout<'a>> Membership for Scalable<'a, L> {
    type Undo = Touched<L>;

    #[inline]
    fn contains(&self, hash: u64) -> bool {
        self.tables().iter().any(|table| table.contains(hash))
    }

    fn contains_each(&self, hashes: &[u64], found: &mut [bool]) {
        match self.tables() {
            [only] => only.contains_each(hashes, found),
            // Clearing the large buffers would dwarf a short batch.
            _ if hashes.len() <= 32 => self.contains_piece::<32>(hashes, found),
            _ => (hashes.chunks(PIECE).zip(found.chunks_mut(PIECE)))
                .for_each(|(hashes, found)| self.contains_piece::<PIECE>(hashes, found)),
        }
    }

    fn count(&self, hash: u64) -> usize {
        self.tables().iter().map(|table| table.count(hash)).sum()
    }

    #[inline]
    fn insert(&mut self, hash: u64) -> Result<()> {
        self.insert_unaided(hash).or_else(|pause| self.insert_with_help(hash, pause))
    }

    #[inline]
    fn insert_unaided(&mut self, hash: u64) -> Result<(), Pause> {
        let (index, quota) = self.open;
        let table = self.tables_mut().get_mut(index).ok_or(Pause::Limit)?;
        table.contents.add(hash, table.config.capacity.min(quota))
    }

    fn take_back(&mut self, hash: u64) {
        let index = self.open.0;
        self.tables_mut()[index].take_back(hash);
    }

    fn insert_batch(&mut self, batch: &dyn Batch<u64>, crowd: Option<Pause>) -> Result<()> {
        self.all_or_none(crowd, |this, touched| {
            batch::try_for_each(batch, &mut |start, hashes| {
                // A piece at a time, so that the journal ends as soon as a table has grown.
                (start..).step_by(PIECE).zip(hashes.chunks(PIECE)).try_for_each(
                    |(start, hashes)| this.add(touched, hashes, batch.len() - start - hashes.len()),
                )
            })
        })
    }

    fn insert_stream(&mut self, next: Stream<'_>) -> Result<()> {
        let mut hashes = [0; PIECE];
        self.change(|this, touched| {
            while let len @ 1.. = next(&mut hashes)? {
                this.add(touched, &hashes[..len], 0)?;
            }
            Ok(())
        })
    }

    /// The longest match must go. If that was another key's, this key's own shorter fingerprint begins
    /// that key's hash too, and stands for it from now on.
    #[inline]
    fn remove(&mut self, hash: u64) -> bool {
        let from = self.tables_mut().iter_mut().position(|table| table.remove(hash));
        if from != Some(self.open.0) {
            // An earlier rung may have room now.
            self.open.1 = 0;
        }
        from.is_some()
    }

    fn remove_each(&mut self, hashes: &[u64]) {
        for (i, &hash) in hashes.iter().enumerate() {
            hashes.get(i + AHEAD).inspect(|&&coming| self.prefetch(coming));
            self.remove(hash);
        }
    }

    fn all_or_none<T>(
        &mut self,
        crowd: Option<Pause>,
        change: impl FnOnce(&mut Self, &mut Touched<L>) -> Result<T>,
    ) -> Result<T> {
        let outcome = self.change(|this, touched| {
            touched.crowd = crowd;
            change(this, touched)
        });
        outcome.inspect(|_| self.reopen())
    }

    fn add_absent(
        &mut self,
        touched: &mut Touched<L>,
        mut rest: &mut [u64],
        added: &mut [u64],
    ) -> Result<usize> {
        let mut len = 0;
        while !rest.is_empty() {
            // The open table tests each hash as it adds it.
            let rung = self.open_rung();
            let open = rung.as_ref().map(|rung| rung.bits);
            let others =
                self.tables().iter().filter(|table| Ok(table.config.fingerprint_bits) != open);
            rest = absent_from(others, rest);
            if rest.is_empty() {
                break;
            }
            let (Rung { bits, quota }, mut left) = (rung?, &rest[..]);
            let (table, undo) = self.table(touched, bits)?;
            len += undo.add_absent(table, quota, &mut left, &mut added[len..])?;
            let done = rest.len() - left.len();
            rest = &mut rest[done..];
        }
        Ok(len)
    }
}
