//! Adding a slot to a run, and taking one out.
//!
//! Each comes twice: on the window, without a loop, and block by block for any distance. The two
//! leave the same bytes.
//!
//! Remainders shift from the slot that is added or taken. Run ends shift from the run's *first*
//! slot instead. A run has no end before its last slot, so the result is the same, and it also holds
//! when the slot is the run's last, or comes just after it.

mod add;
mod take;

use crate::arch::low_bits;
use crate::bits::split;
use crate::{BLOCK_BYTES, BLOCK_SLOTS, Table, Window};

/// The bits of block `number` that stand for `slot` and later ones.
#[inline(always)]
fn bits_from(slot: usize, number: usize) -> u64 {
    !low_bits(slot.saturating_sub(number * BLOCK_SLOTS).min(64) as u32)
}

impl Table<'_> {
    /// Flips some of a window's run ends, and gives the home slot's block new occupied bits.
    ///
    /// A change is put as flips because the window straddles two blocks. Flips split between them
    /// with no mask for the bits outside it.
    #[inline(always)]
    fn edit_window(&mut self, window: &Window, runend_flips: u64, occupieds: u64) {
        let [mut block, mut next] = window.blocks;
        let [in_block, in_next] = split(runend_flips, window.index());
        block.runends ^= in_block;
        next.runends ^= in_next;
        block.occupieds = occupieds;
        // Under 64 runs are open at home, so under 128 at the next block: it does not saturate.
        next.open = block.open_after(block.open.into()) as u8;
        let start = window.home / BLOCK_SLOTS * BLOCK_BYTES;
        let bytes = &mut self.metadata.bytes_mut()[start..start + 2 * BLOCK_BYTES];
        // Only the fields that change are stored, so the others need not be kept in registers.
        bytes[..8].copy_from_slice(&block.runends.to_le_bytes());
        bytes[8..16].copy_from_slice(&block.occupieds.to_le_bytes());
        bytes[BLOCK_BYTES..][..8].copy_from_slice(&next.runends.to_le_bytes());
        bytes[2 * BLOCK_BYTES - 1] = next.open;
    }
}
