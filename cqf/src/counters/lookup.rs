//! Finding a remainder's entry in its run, and reading its count.

use super::Counters;
use crate::encoding::{self, SHORT_LEN};
use rsqf::internal::batch;
use rsqf_kernel::arch::Cpu;
use rsqf_kernel::{Place, Run, Table, Width, Window, enter_rarely, tuned};

/// The slots of one remainder's entry. If it has none, `start` is where they would go.
pub(super) type Entry = Run;

/// The remainders of a run that fits one word and has no counter, as in a membership filter.
pub(super) struct PlainRun {
    /// How far from home it starts.
    pub distance: u32,
    pub word: u64,
    /// The top bits of its lanes: none, if the home slot has no run.
    pub lanes: u64,
}

#[inline(always)]
pub(super) fn plain_run(
    table: &Table<'_>,
    width: impl Width,
    window: &Window,
    home: usize,
) -> Option<PlainRun> {
    let lanes = table.lanes(width);
    let (distance, len) = window.run_span();
    if window.first == 0 || len > lanes.count {
        return None;
    }
    let word = table.whole_word(width, home + distance)?;
    let in_run = lanes.first(len) & u64::from(window.occupied()).wrapping_neg();
    // Every counter has a slot that fails to rise.
    let rising = lanes.lesser(word, word >> lanes.bits);
    (in_run >> lanes.bits & !rising == 0).then_some(PlainRun {
        distance: distance as u32,
        word,
        lanes: in_run,
    })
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

#[inline(always)]
fn count_in_run(table: &Table<'_>, width: impl Width, run: Run, remainder: u64) -> u64 {
    count_of(table, width, seek(table, width, run, remainder), remainder)
}

#[inline(always)]
fn count_on(table: &Table<'_>, (cpu, width): (impl Cpu, impl Width), hash: u64) -> u64 {
    let Place { quotient: home, remainder } = table.geometry().place(width, hash);
    table.prefetch_remainders(width, home);
    if let Some(window) = table.window(cpu, home) {
        if let Some(run) = plain_run(table, width, &window, home) {
            let lanes = table.lanes(width);
            return u64::from(lanes.first_equal(run.word, lanes.splat(remainder)) & run.lanes != 0);
        }
        if let Some(run) = window.run() {
            return count_in_run(table, width, run, remainder);
        }
    }
    enter_rarely!(cpu, {
        let place = table.geometry().place(width, hash);
        count_in_run(table, width, table.run(cpu, place.quotient), place.remainder)
    })
}

impl Counters<'_> {
    pub fn count(&self, hash: u64) -> u64 {
        let table = &self.core.table;
        tuned!(table, |cpu, width| count_on(table, (cpu, width), hash))
    }

    #[track_caller]
    pub fn count_each(&self, hashes: &[u64], counts: &mut [u64]) {
        batch::check_lengths(hashes.len(), counts.len());
        tuned!(self.core.table, |cpu, width| {
            let table = &self.core.table;
            table.prefetch_first(width, hashes);
            for (i, (&hash, count)) in hashes.iter().zip(counts).enumerate() {
                table.prefetch_ahead(width, hashes, i);
                *count = count_on(table, (cpu, width), hash);
            }
        })
    }
}
