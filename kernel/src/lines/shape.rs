//! Where everything lies in a line, and which line and home a hash has.
//!
//! ```text
//! bit 0                                                              511
//! | run ends, one a slot | remainders, from slot 0 on | occupied bits, one a home |
//! ```
//!
//! The two fields of bits lie at the ends, so each is one aligned load. With 8-bit remainders a line
//! has 51 slots and 48 homes.
//!
//! Up to 53 homes would fit, but then neither field of bits would be whole bytes.

use crate::arch::low_bits;
use crate::{Geometry, Lanes, MAX_REMAINDER_BITS, MAX_SLOTS, Place, Width};

/// The bytes of a line.
pub const LINE_LEN: usize = 64;
/// The bytes of a line that are its slots, if slots are bytes.
pub(super) const BYTE_SLOTS: core::ops::Range<usize> = 7..58;
/// Narrower remainders would save nothing, since a line's slots must fit the bits of a word.
pub(super) const NARROWEST: u32 = 8;

/// The sizes of one line's fields.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// How many fingerprints a line holds.
    pub slots: u32,
    /// How many quotients it has.
    pub homes: u32,
    /// The bit at which slot 0 starts.
    pub(super) first_bit: u32,
    /// The bits of the first word that are run ends.
    pub(super) runends: u64,
    /// The last of those.
    pub(super) last_slot: u64,
    /// The bits of the last word that come before the occupied ones.
    pub(super) home_shift: u32,
    pub(super) lanes: Lanes,
}

impl Shape {
    pub(super) const BYTE: Shape =
        Shape::new(8, (BYTE_SLOTS.end - BYTE_SLOTS.start) as u32).unwrap();

    /// A line of so many slots, with homes in the bits that are left, if any are.
    #[inline]
    pub const fn new(remainder_bits: u32, slots: u32) -> Option<Shape> {
        let byte_slots = (BYTE_SLOTS.end - BYTE_SLOTS.start) as u32;
        let least = if remainder_bits == 8 { byte_slots } else { 1 };
        if remainder_bits < NARROWEST
            || remainder_bits > MAX_REMAINDER_BITS
            || slots < least
            || slots > byte_slots
        {
            return None;
        }
        // Slots must start where in a byte a table's would, for `Lanes::count` to hold.
        let first_bit = slots.next_multiple_of(1 << (remainder_bits | 8).trailing_zeros());
        let left = 512u32.saturating_sub(first_bit + slots * remainder_bits);
        if left == 0 {
            return None;
        }
        let homes = if left < 64 { left } else { 64 };
        Some(Shape {
            slots,
            homes,
            first_bit,
            runends: low_bits(slots),
            last_slot: 1 << (slots - 1),
            home_shift: 64 - homes,
            lanes: Lanes::new(remainder_bits),
        })
    }

    /// The width of a slot.
    pub fn remainder_bits(&self) -> u32 {
        self.lanes.bits
    }
}

/// Where a fingerprint belongs.
#[derive(Clone, Copy, PartialEq)]
pub struct Spot {
    /// The number of its line.
    pub line: usize,
    /// Its home in that line, as a single bit.
    pub(super) home: u64,
    pub(super) remainder: u64,
}

/// The sizes of all the lines.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    lines: usize,
    shape: Shape,
    /// That of a table with every line's homes in a row, which places fingerprints alike.
    pub geometry: Geometry,
}

impl PartialEq for Layout {
    fn eq(&self, other: &Self) -> bool {
        (self.geometry, self.shape.slots) == (other.geometry, other.shape.slots)
    }
}

impl Layout {
    /// `None` unless there is a place for each fingerprint.
    #[inline]
    pub fn new(lines: usize, shape: Shape, fingerprint_bits: u32) -> Option<Layout> {
        let homes =
            lines.checked_mul(shape.homes as usize).filter(|&homes| homes / 2 <= MAX_SLOTS)?;
        let geometry = Geometry::of_homes(homes, fingerprint_bits, shape.lanes.bits)?;
        Some(Layout { lines, shape, geometry })
    }

    /// The number of lines.
    #[inline]
    pub fn lines(&self) -> usize {
        self.lines
    }

    /// Their shape: constants, if remainders are known to be bytes.
    #[inline(always)]
    pub fn shape<W: Width>(&self, _: W) -> Shape {
        if W::BYTE { Shape::BYTE } else { self.shape }
    }

    /// [`Geometry::place`] in two steps, which spares dividing its quotient by a line's homes. The
    /// fingerprint times the lines has the line as its whole part. The fraction that is left, times
    /// the homes, has the home as its whole part, and the remainder at the top of its own fraction.
    #[inline(always)]
    pub fn spot<W: Width>(&self, width: W, hash: u64) -> Spot {
        let Shape { homes, lanes, .. } = self.shape(width);
        let in_lines = u128::from(hash & self.geometry.fingerprint_mask()) * self.lines as u128;
        let in_homes = u128::from(in_lines as u64) * u128::from(homes);
        Spot {
            line: (in_lines >> 64) as usize,
            home: 1u64.wrapping_shl((in_homes >> 64) as u32),
            remainder: (in_homes as u64).wrapping_shr(lanes.bits.wrapping_neg()),
        }
    }

    /// The line of `hash`.
    #[inline(always)]
    pub fn line(&self, hash: u64) -> usize {
        ((u128::from(hash & self.geometry.fingerprint_mask()) * self.lines as u128) >> 64) as usize
    }

    /// The last fingerprint of a line.
    #[inline(always)]
    pub(super) fn last_hash(&self, line: usize) -> u64 {
        let quotient = (line + 1) * self.shape.homes as usize - 1;
        self.geometry.hash(Place { quotient, remainder: self.shape.lanes.mask })
    }

    /// The fingerprint that belongs at `spot`, in the top bits of a hash.
    #[inline(always)]
    pub(super) fn hash(&self, spot: Spot) -> u64 {
        let quotient = spot.line * self.shape.homes as usize + spot.home.trailing_zeros() as usize;
        self.geometry.hash(Place { quotient, remainder: spot.remainder })
    }
}
