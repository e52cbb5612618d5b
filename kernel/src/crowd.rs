//! Telling when a table should grow because keys crowd one part of it.
//!
//! Keys that arrive in the order of their hashes all land in one spot. The table as a whole has
//! room, but each insert walks a cluster that holds nearly every key so far. So walks that are
//! longer than chance makes them run up a debt, and growth is due once the debt would have paid for it. That
//! bounds the time spent in crowds by a small multiple of the time spent growing, and the reverse.

/// So many fingerprints between a home slot and the next empty one are no accident below 60% load.
/// No fast path walks this far, so every back end runs up the same debt.
pub const CROWD: usize = 240;

/// Moving an entry to a new table takes about as long as walking over this many slots.
const ENTRY_PRICE: usize = 16;

/// What a table has spent on crowds since it was written.
#[derive(Clone, Copy, Default)]
pub struct Crowding {
    /// The slots walked beyond the usual.
    debt: usize,
    due: bool,
}

impl Crowding {
    /// Notes an insert that walked more than [`CROWD`] slots, in a table with `used` of its `slots`.
    ///
    /// `fingerprints` counts the different ones that it passed. Many copies or long counters make
    /// long clusters too, but no growth would spread those.
    #[cold]
    pub fn charge(
        &mut self,
        walked: usize,
        used: usize,
        slots: usize,
        fingerprints: impl FnOnce() -> usize,
    ) {
        #[cfg(feature = "meter")]
        meter::WALKED.set(meter::WALKED.get() + walked as u64);
        let usual = usual_walk(used, slots);
        self.debt = self.debt.saturating_add(walked).saturating_sub(usual);
        if self.debt > used.saturating_mul(ENTRY_PRICE).saturating_add(slots) {
            *self = Crowding { debt: 0, due: fingerprints() > usual };
        }
    }

    /// Whether growth is due. It says so once, so a table that may not grow carries on.
    #[inline(always)]
    pub fn take_due(&mut self) -> bool {
        core::mem::take(&mut self.due)
    }

    /// [`Self::take_due`], but it stays due.
    #[inline(always)]
    pub fn is_due(&self) -> bool {
        self.due
    }
}

/// With a share `f` of the slots free, random keys make a walk longer than `x` with a chance of
/// about `exp(-x f² / 2)`. So those past [`CROWD`] pass it by `2 / f²` on average. This allows twice
/// that, so that chance pays debt off: 1,840 slots at 95% load, and 304 at 75%.
fn usual_walk(used: usize, slots: usize) -> usize {
    let inverse = slots as f32 / slots.saturating_sub(used).max(1) as f32;
    ((4.0 * inverse * inverse) as usize).saturating_add(CROWD)
}

/// Lets tests measure an order of keys without a clock.
#[cfg(feature = "meter")]
pub mod meter {
    extern crate std;

    std::thread_local! {
        /// The slots walked by this thread's inserts of over [`CROWD`](super::CROWD) each.
        pub static WALKED: core::cell::Cell<u64> = const { core::cell::Cell::new(0) };
    }
}
