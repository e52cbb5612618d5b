//! `RsqfMap` and `ScalableRsqf` against exact references, on every back end at once.
//!
//! Each has its own programs. Both keep the whole hashes that were inserted, so a step can remove only
//! what was added, and no merge or remove may lose any other.

pub mod files;
pub mod map;
pub mod map_reference;
pub mod scalable;
pub mod scalable_reference;

use crate::filter::Kind;
use crate::keys::{Keys, Target};
use crate::reference::Multiset;
use arbitrary::{Arbitrary, Unstructured};
use rsqf::{Backend, Error};

/// How keys are passed.
#[derive(Arbitrary, Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Way {
    Singly,
    Hashes,
    Keys,
    Stream,
}

/// Why a reference refuses a change.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Refusal {
    Full,
    TooMany,
    TooWide,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        match error {
            Error::Full { .. } => Refusal::Full,
            Error::TooManyCopies { .. } | Error::TooManyValues { .. } => Refusal::TooMany,
            Error::InvalidParameter { name: "value", .. } => Refusal::TooWide,
            other => panic!("no reference gives this: {other}"),
        }
    }
}

/// `hash` with all but its top `bits` cleared.
fn cut(hash: u64, bits: u32) -> u64 {
    hash >> (64 - bits) << (64 - bits)
}

/// The hashes of `keys`, for a table of this shape that has the `present` ones.
fn aim(
    keys: Keys,
    present: impl Iterator<Item = u64>,
    bits: u32,
    slots: usize,
    room: usize,
) -> Vec<u64> {
    let contents = &mut Multiset::new(Kind::Membership, bits);
    present.take(4096).for_each(|hash| contents.put(cut(hash, bits), 1));
    let width = bits.saturating_sub(slots.ilog2()).max(2);
    keys.hashes(&Target { contents, slots, width, room: room.min(2000) })
}

/// One copy of `subject` on each back end.
fn on_each_backend<T: Clone>(subject: &T, set: fn(&mut T, Backend) -> Result<(), Error>) -> Vec<T> {
    let copy = |backend| {
        let mut copy = subject.clone();
        set(&mut copy, backend).unwrap();
        copy
    };
    crate::backends().map(copy).collect()
}

/// All that a fuzz target does with an input.
pub fn fuzz<'a, P: Arbitrary<'a>>(input: &'a [u8], run: fn(&P)) {
    P::arbitrary_take_rest(Unstructured::new(input)).iter().for_each(run);
}
