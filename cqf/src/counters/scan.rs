//! Reading the entries in order, and checking them.

use super::Counters;
use crate::Result;
use crate::encoding::{MAX_LEN, decode, encode, entry_len};
use core::hint::select_unpredictable;
use rsqf_core::error;
use rsqf_kernel::{Ahead, BLOCK_SLOTS, bits_where, set_bits};
use rsqf_kernel::{CHUNK, Cursor, Fault, Place, Slot, Table, Tuning, tuned_pass};

/// An entry as it lies in the table.
struct Scanned {
    start: usize,
    len: usize,
    place: Place,
    count: u64,
}

#[inline(always)]
fn next_entry(table: &Table<'_>, on: impl Tuning, cursor: &mut Cursor) -> Option<Scanned> {
    let Slot { index: start, quotient, last } = cursor.next(on.cpu(), table)?;
    let slot = |i| table.remainder(on, start + i);
    let place = Place { quotient, remainder: slot(0) };
    if last | ((slot(1) > place.remainder) & (place.remainder != 0)) {
        return Some(Scanned { start, len: 1, place, count: 1 });
    }
    // A count of 2 is the commonest, and needs no search.
    let is_two = (slot(1) == place.remainder) & (place.remainder != 0);
    let len = if is_two { 2 } else { entry_len(slot, table.left_in_run(start, MAX_LEN)) };
    for _ in 1..len {
        cursor.next(on.cpu(), table);
    }
    Some(Scanned { start, len, place, count: decode(slot, len, table.lanes(on).bits) })
}

/// Writes the entries of the cursor's block to `out`, as far as they are [short](crate::encoding::encode_short)
/// and lie within it, and says how many. Their lengths are found all at once, so no branch depends on them.
#[inline(always)]
fn read_short(
    table: &Table<'_>,
    on: impl Tuning,
    (cursor, Ahead { block, used, runends }): (&mut Cursor, Ahead),
    out: &mut [(u64, u64); BLOCK_SLOTS],
) -> usize {
    let mut slots = [0; BLOCK_SLOTS];
    table.unpack(on, block, &mut slots);
    // A slot is followed by a digit if the next in its run is lower, and has a count of 2 if that is equal.
    let [falls, repeats] = [u64::lt, u64::eq].map(|compare| {
        bits_where(BLOCK_SLOTS - 1, |i| compare(&slots[i + 1], &slots[i])) & used & !runends
    });
    let (longer, mut len) = (falls | repeats, 0);
    // An entry of three slots might run past the block from either of its last two.
    for start in set_bits(used & !(longer << 1 | falls << 2) & u64::MAX >> 2) {
        let (remainder, more) = (slots[start], (longer >> start & 1) + (falls >> start & 1));
        let end = (start + more as usize) % BLOCK_SLOTS;
        if (slots[end] != remainder) | (remainder == 0) {
            break;
        }
        let digit = slots[(start + 1) % BLOCK_SLOTS];
        let count = 1 + more + select_unpredictable(more == 2, digit.saturating_sub(1), 0);
        let Some(quotient) = cursor.take_through(table, end) else { break };
        out[len % BLOCK_SLOTS] = (table.geometry().hash(Place { quotient, remainder }), count);
        len += 1;
    }
    len
}

/// Writes the `(hash, count)` of the fingerprints from `position` on, and says how many.
pub(super) fn read(
    table: &Table<'_>,
    position: &mut Cursor,
    chunk: &mut [(u64, u64); CHUNK],
) -> usize {
    tuned_pass!(table, |on| {
        // Local copies stay in registers.
        let (table, mut cursor) = (table.as_borrowed(), *position);
        let mut len = 0;
        // Each turn reads one block's entries, which are 64 at most.
        while let Some(out) = chunk[len..].first_chunk_mut()
            && let Some(ahead) = cursor.ahead(on.cpu(), &table)
        {
            let mut found = read_short(&table, on, (&mut cursor, ahead), out);
            while cursor.is_in(ahead.block)
                && let Some(entry) = next_entry(&table, on, &mut cursor)
            {
                out[found % BLOCK_SLOTS] = (table.geometry().hash(entry.place), entry.count);
                found += 1;
            }
            len += found;
        }
        *position = cursor;
        len
    })
}

/// The number of entries and the sum of their counts, if each is in its one canonical form.
#[inline(always)]
fn check_entries(table: &Table<'_>, on: impl Tuning) -> Result<(usize, u128), Fault> {
    let (geometry, bits) = (table.geometry(), table.lanes(on).bits);
    let every_place = geometry.uses_every_place();
    let (mut cursor, mut previous) = (Cursor::default(), (usize::MAX, 0));
    let (mut distinct, mut total) = (0, 0);
    while let Some(Scanned { start, len, place, count }) = next_entry(table, on, &mut cursor) {
        let fault = |what| Err(Fault { slot: start, what });
        if (previous.0 == place.quotient) & (previous.1 >= place.remainder) {
            return fault("a run is out of order");
        }
        if !every_place && geometry.place(on, geometry.hash(place)).remainder != place.remainder {
            return fault("no fingerprint gives this remainder");
        }
        if len > 1 {
            let (mut slot, mut same) = (start, true);
            encode(place.remainder, count, bits, |value| {
                same &= table.remainder(on, slot) == value;
                slot += 1;
            });
            if !same || slot != start + len {
                return fault("a counter is not in its canonical form");
            }
        }
        previous = (place.quotient, place.remainder);
        (distinct, total) = (distinct + 1, total + u128::from(count));
    }
    Ok((distinct, total))
}

pub(super) fn validate(counters: &Counters<'_>) -> Result<()> {
    let table = &counters.table;
    let used = table.validate_layout()?;
    let (len, total) = tuned_pass!(table, |on| check_entries(&table.as_borrowed(), on))?;
    if (len, used - len, total) != (counters.len, counters.extra, counters.total) {
        return Err(error::corrupt("the distinct count or the total is not that of the table"));
    }
    if !counters.hot.agrees(&counters.table, |hash| super::lookup::locate(table, hash)) {
        return Err(error::corrupt("a hot key's hint is out of date"));
    }
    Ok(())
}
