//! Finding a remainder's entry in its run, and reading its count.

use super::Counters;
use crate::encoding::{self, SHORT_LEN};
use rsqf_kernel::arch::{Cpu, LOOKUP_WINDOW, Portable};
use rsqf_kernel::{
    AnyWidth, Lanes, Place, Run, Table, Tuning, Width, Window, bits_where, enter_rarely, set_bits,
    tuned,
};

/// A batch chooses its method afresh for so many keys, from the first few.
const SAMPLED: usize = 4096;

/// The slots of one remainder's entry. If it has none, `start` is where they would go.
pub(super) type Entry = Run;

/// Whether the run of `home` holds `remainder`, if it is near and has no counter, as in a membership
/// filter.
#[inline(always)]
pub(super) fn find_plain<On: Tuning>(
    table: &Table<'_>,
    on: On,
    window: &Window,
    Place { quotient: home, remainder }: Place,
) -> Option<bool> {
    let occupied = u64::from(window.occupied()).wrapping_neg();
    if On::BYTE_VECTORS {
        let (bytes, run) = (table.byte_window(on, home)?, window.run_bits() & occupied);
        if !window.holds_run(LOOKUP_WINDOW) || run & run >> 1 & !on.cpu().rising_bytes(bytes) != 0 {
            return None;
        }
        return Some(on.cpu().equal_bytes(bytes, remainder as u8) & run != 0);
    }
    table.prefetch_remainders(on, home);
    let (lanes, (distance, len)) = (table.lanes(on), window.run_span());
    if window.first == 0 || len > lanes.count {
        return None;
    }
    let (word, run) = (table.whole_word(on, home + distance)?, lanes.first(len) & occupied);
    is_plain(lanes, word, run).then_some(lanes.first_equal(word, lanes.splat(remainder)) & run != 0)
}

/// Every counter has a slot that fails to rise.
#[inline(always)]
fn is_plain(lanes: Lanes, word: u64, in_run: u64) -> bool {
    in_run >> lanes.bits & !lanes.lesser(word, word >> lanes.bits) == 0
}

/// Whether most entries fit a word, which pays for decoding them without branches.
#[inline(always)]
fn is_narrow(table: &Table<'_>, width: impl Width) -> bool {
    table.lanes(width).count >= 5
}

/// Walks `run` entry by entry, as far as `remainder`.
#[inline(always)]
pub(super) fn seek(table: &Table<'_>, width: impl Width, run: Run, remainder: u64) -> Entry {
    let lanes = table.lanes(width);
    let mut start = run.start;
    while start < run.end() {
        let word = table.word(width, start);
        let found = word & lanes.mask;
        if found > remainder {
            break;
        }
        let mut len = usize::MAX;
        if is_narrow(table, width) && found != 0 {
            len = encoding::short_len(lanes, word, start + 1 == run.end()) as usize;
        }
        if len > lanes.count as usize {
            len = encoding::entry_len(|i| table.remainder(width, start + i), run.end() - start);
        }
        if found == remainder {
            return Entry { start, len };
        }
        start += len;
    }
    Entry { start, len: 0 }
}

/// The count of an entry for `remainder`.
#[inline(always)]
pub(super) fn count_of(table: &Table<'_>, width: impl Width, entry: Entry, remainder: u64) -> u64 {
    let lanes = table.lanes(width);
    if is_narrow(table, width) && remainder != 0 && entry.len <= lanes.count.min(SHORT_LEN) as usize
    {
        return encoding::short_count(lanes, table.word(width, entry.start), entry.len as u32);
    }
    encoding::decode(|i| table.remainder(width, entry.start + i), entry.len, lanes.bits)
}

/// The slot of an entry's last digit, the digit, and how far it can rise with nothing else changed.
#[inline(always)]
pub(super) fn last_digit(
    table: &Table<'_>,
    width: impl Width,
    entry: Entry,
    remainder: u64,
) -> Option<(usize, u64, u64)> {
    let lanes = table.lanes(width);
    // Digits in under 64 bits cannot overflow the count.
    if entry.len <= 2 || (entry.len as u32 - 2) * lanes.bits >= 64 || remainder == 0 {
        return None;
    }
    let digit = table.remainder(width, entry.end() - 2);
    let ceiling = if digit < remainder { remainder - 1 } else { lanes.mask };
    (digit != 0).then_some((entry.end() - 2, digit, ceiling - digit))
}

/// What a hint for `hash` should hold: its count, and its last digit's slot and room.
pub(super) fn locate(table: &Table<'_>, hash: u64) -> (u64, Option<(usize, u64)>) {
    let Place { quotient, remainder } = table.geometry().place(AnyWidth, hash);
    let entry = seek(table, AnyWidth, table.run(Portable, quotient), remainder);
    let digit = last_digit(table, AnyWidth, entry, remainder).map(|(slot, _, room)| (slot, room));
    (count_of(table, AnyWidth, entry, remainder), digit)
}

#[inline(always)]
fn count_in_run(table: &Table<'_>, width: impl Width, run: Run, remainder: u64) -> u64 {
    count_of(table, width, seek(table, width, run, remainder), remainder)
}

#[inline(always)]
fn count_on(table: &Table<'_>, on: impl Tuning, hash: u64) -> u64 {
    let place = table.geometry().place(on, hash);
    if let Some(window) = table.window(on.cpu(), place.quotient)
        && let Some(found) = find_plain(table, on, &window, place)
    {
        return found.into();
    }
    enter_rarely!(on.cpu(), {
        let place = table.geometry().place(on, hash);
        count_in_run(table, on, table.run(on.cpu(), place.quotient), place.remainder)
    })
}

fn count(table: &Table<'_>, hash: u64) -> u64 {
    tuned!(table, |on| count_on(table, on, hash))
}

impl Counters<'_> {
    #[inline]
    pub(super) fn look_up(&self, hash: u64) -> u64 {
        match self.hot.count(&self.table, hash) {
            0 => count(&self.table, hash),
            count => count,
        }
    }

    pub(super) fn look_up_each(&self, hashes: &[u64], counts: &mut [u64]) {
        for (hashes, counts) in hashes.chunks(SAMPLED).zip(counts.chunks_mut(SAMPLED)) {
            // Stages cannot read a counter, and would only add to its time.
            let sample = hashes.iter().take(hashes.len().div_ceil(512).max(3));
            if 2 * sample.clone().filter(|&&hash| self.look_up(hash) > 1).count() > sample.len() {
                self.count_repeated(hashes, counts);
            } else {
                self.count_in_stages(hashes, counts);
            }
        }
    }

    /// For keys that mostly have counters. Those with no hint wait for their cache lines together.
    fn count_repeated(&self, hashes: &[u64], counts: &mut [u64]) {
        tuned!(self.table, |on| {
            let (table, hot) = (&self.table, &self.hot);
            for (hashes, counts) in hashes.chunks(64).zip(counts.chunks_mut(64)) {
                let counts = &mut counts[..hashes.len()];
                let cold = bits_where(
                    hashes.len(),
                    #[inline(always)]
                    |i| {
                        counts[i] = hot.count(table, hashes[i]);
                        counts[i] == 0
                    },
                );
                if cold.count_ones() > 8 {
                    set_bits(cold).for_each(|i| table.prefetch(on, hashes[i]));
                }
                for i in set_bits(cold) {
                    counts[i] = count_on(table, on, hashes[i]);
                }
            }
        })
    }

    fn count_in_stages(&self, hashes: &[u64], counts: &mut [u64]) {
        tuned!(self.table, |on| {
            let (table, lanes) = (&self.table, self.table.lanes(on));
            table.answer_each(
                on,
                (hashes, counts),
                #[inline(always)]
                |run| {
                    let found = lanes.first_equal(run.word, run.wanted) & run.lanes != 0;
                    (found.into(), is_plain(lanes, run.word, run.lanes))
                },
                #[inline(always)]
                |hash| match self.hot.count(table, hash) {
                    0 => count_on(table, on, hash),
                    count => count,
                },
                |hash| self.look_up(hash),
            );
        })
    }
}
