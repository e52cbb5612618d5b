//! From a byte string to a number, keeping order: arithmetic coding under a small automaton.
//!
//! Text uses few of the 256 byte values, and fewer still in any one context. Read as a plain number
//! it would crowd into slivers of the table, so each byte narrows an interval only by as much as it
//! is surprising. A state divides its interval among the end of the key and then its bytes in order.
//! A byte that it does not list takes no width, and lies between its neighbours.

use crate::Result;
use crate::math::{BIT, log2};
use rsqf_core::error::require;
use rsqf_kernel::arch::{Plane, Reuse};

/// The shares of one state add up to this.
pub const TOTAL: u32 = 1 << 15;
/// A byte, where its share starts, and the next state.
pub const EDGE_BYTES: usize = 5;
/// The index after a state's last edge.
pub const STATE_BYTES: usize = 2;
/// The share of each byte when there are no states.
const PLAIN_SHARE: u32 = TOTAL / 257;

/// The codes of the keys that start with some string.
#[derive(Clone, Copy, Debug)]
pub struct Codes {
    /// At most any of theirs, and at least that of any smaller key.
    pub low: u64,
    /// That of the string itself.
    pub own: u64,
    /// At least any of theirs.
    pub high: u64,
}

impl Codes {
    pub fn point(code: u64) -> Codes {
        Codes { low: code, own: code, high: code }
    }
}

/// A byte's part of [`TOTAL`], and the state after it.
struct Step {
    from: u32,
    to: u32,
    next: u16,
}

/// The automaton, as it is stored. With no states, every byte has an equal share.
pub struct Coder<'a> {
    pub states: Plane<'a>,
    pub edges: Plane<'a>,
}

/// It is [`TOTAL`] only in a damaged view.
fn start(edge: &[u8; EDGE_BYTES]) -> u32 {
    u32::from(u16::from_le_bytes([edge[1], edge[2]])).min(TOTAL)
}

fn target(edge: &[u8; EDGE_BYTES]) -> u16 {
    u16::from_le_bytes([edge[3], edge[4]])
}

impl<'a> Coder<'a> {
    pub fn validate(&self) -> Result<()> {
        let (ends, odd) = self.states.bytes().as_chunks::<STATE_BYTES>();
        let ends = || ends.iter().map(|&end| usize::from(u16::from_le_bytes(end)));
        let edge_bytes = ends().next_back().unwrap_or(0) * EDGE_BYTES;
        let whole = odd.is_empty() && edge_bytes == self.edges.bytes().len();
        require(whole && ends().is_sorted(), "the coder's states do not match its edges")?;
        let sound = (0..ends().len()).map(|state| self.row(state)).all(|row| {
            row.is_sorted_by(|a, b| a[0] < b[0] && start(a) < start(b))
                && row.iter().all(|edge| start(edge) < TOTAL && self.has_state(target(edge)))
        });
        require(sound, "the coder's edges are out of order or out of range")
    }

    pub fn copy<'s, 'b>(&'s self, reuse: Reuse<'s, 'a, 'b>) -> Result<Coder<'b>> {
        Ok(Coder { states: self.states.copy(reuse)?, edges: self.edges.copy(reuse)? })
    }

    pub fn stored_len(&self) -> usize {
        self.states.bytes().len() + self.edges.bytes().len()
    }

    pub fn memory_bytes(&self) -> usize {
        self.states.allocated() + self.edges.allocated()
    }

    pub fn has_state(&self, state: u16) -> bool {
        state == 0 || usize::from(state) < self.states.bytes().len() / STATE_BYTES
    }

    /// A state's edges: none, where a damaged view has nonsense.
    #[inline(always)]
    fn row(&self, state: usize) -> &[[u8; EDGE_BYTES]] {
        let ends = self.states.bytes().as_chunks().0;
        let end = |i: usize| ends.get(i).map_or(0, |&end| usize::from(u16::from_le_bytes(end)));
        self.edges.bytes().as_chunks().0.get(end(state.wrapping_sub(1))..end(state)).unwrap_or(&[])
    }

    /// The share of the end of a key, which starts at 0.
    fn end_share(&self, state: u16) -> u32 {
        if self.states.bytes().is_empty() {
            return PLAIN_SHARE;
        }
        self.row(state.into()).first().map_or(TOTAL, start)
    }

    #[inline(always)]
    fn step(&self, state: u16, byte: u8) -> Step {
        if self.states.bytes().is_empty() {
            let from = (u32::from(byte) + 1) * PLAIN_SHARE;
            return Step { from, to: from + PLAIN_SHARE, next: 0 };
        }
        let row = self.row(state.into());
        let i = row.partition_point(|edge| edge[0] < byte);
        let boundary = |i: usize| row.get(i).map_or(TOTAL, start);
        match row.get(i).filter(|edge| edge[0] == byte) {
            Some(edge) => {
                Step { from: start(edge), to: boundary(i + 1).max(start(edge)), next: target(edge) }
            }
            None => Step { from: boundary(i), to: boundary(i), next: 0 },
        }
    }

    /// The state after `byte`, and the precision that it uses up, in units of [`BIT`].
    pub fn advance(&self, state: u16, byte: u8) -> (u16, u64) {
        let Step { from, to, next } = self.step(state, byte);
        (next, u64::from(TOTAL.ilog2()) * BIT - log2((to - from).into()))
    }

    /// The codes of `text` from `state` on, within `low..=low + width`.
    pub fn encode(&self, mut state: u16, text: &[u8], mut low: u64, mut width: u64) -> Codes {
        let part = |width: u64, share: u32| {
            (u128::from(width) * u128::from(share) / u128::from(TOTAL)) as u64
        };
        for &byte in text {
            let Step { from, to, next } = self.step(state, byte);
            (low, width, state) =
                (low + part(width, from), part(width, to) - part(width, from), next);
            if width == 0 {
                break;
            }
        }
        // The middle of its share is as far as a key can be from all others.
        Codes { low, own: low + part(width, self.end_share(state)) / 2, high: low + width }
    }
}
