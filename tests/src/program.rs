//! Sequences of operations. Any bytes decode to one, so proptest and the fuzzer share them.

use crate::keys::Keys;
use arbitrary::Arbitrary;

/// Two filters of one kind. Operations change the first; the second is their other operand.
#[derive(Arbitrary, Clone, Debug)]
#[allow(missing_docs)]
pub struct Program {
    pub shape: Shape,
    pub ops: Vec<Op>,
}

/// How a filter starts.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// A multiple of 64.
    pub slots: usize,
    /// From 2 to 58, and at most 64 together with `log2(slots)`.
    pub width: u32,
    /// Whether it starts with no room, and grows to about this shape.
    pub grows: bool,
}

impl Shape {
    /// As close to `slots` as the width allows.
    pub fn new(slots: usize, width: u32, grows: bool) -> Shape {
        let fits = slots.ilog2() + width <= 64;
        Shape { slots: if fits { slots } else { 1 << (64 - width) }, width, grows }
    }
}

impl<'a> Arbitrary<'a> for Shape {
    fn arbitrary(input: &mut arbitrary::Unstructured<'a>) -> arbitrary::Result<Self> {
        /// Those with fast paths, and the narrowest, where counters are longest.
        const FAVOURITES: [u32; 10] = [8, 8, 8, 16, 7, 9, 10, 13, 2, 3];
        const BLOCKS: [usize; 12] = [1, 1, 2, 3, 4, 5, 7, 8, 11, 16, 23, 32];
        let width = match input.int_in_range(0..=2u8)? {
            0 | 1 => *input.choose(&FAVOURITES)?,
            _ => input.int_in_range(2..=58)?,
        };
        let blocks = input.choose(&BLOCKS)?;
        Ok(Shape::new(64 * blocks, width, input.int_in_range(0..=3u8)? == 3))
    }
}

/// A count to add, take or set. A membership filter reads each as 1.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Amount {
    /// 1.
    One,
    /// 0 to 7.
    Few(u8),
    /// Up to 65,535.
    Some(u16),
    /// Within 8 of a power of two, up to 2^64, where digits carry and counts overflow.
    Near(u8, u8),
}

impl Amount {
    /// The number.
    pub fn get(self) -> u64 {
        match self {
            Amount::One => 1,
            Amount::Few(n) => u64::from(n % 8),
            Amount::Some(n) => n.into(),
            Amount::Near(power, by) => {
                let near = (1u128 << (power % 65)) + u128::from(by % 16);
                near.saturating_sub(8).try_into().unwrap_or(u64::MAX)
            }
        }
    }
}

/// Which form of a batch call to use.
#[derive(Arbitrary, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    /// The one that takes hashes.
    Hashes,
    /// The one that takes keys.
    Keys,
}

/// A way to copy a filter through its bytes.
#[derive(Arbitrary, Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Route {
    Slice,
    Stream,
    View,
    UnverifiedView,
}

impl Route {
    /// Every route.
    pub const ALL: [Route; 4] = [Route::Slice, Route::Stream, Route::View, Route::UnverifiedView];
}

/// A set operation.
#[derive(Arbitrary, Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Combination {
    Union,
    Intersection,
    Difference,
}

/// One step. Those that do not say "batch" take their keys one by one.
#[derive(Arbitrary, Clone, Debug)]
pub enum Op {
    /// Adds 1 for each key.
    Insert(Keys),
    /// Adds 1 for each key, in a batch.
    InsertBatch(Keys, Via),
    /// Adds an amount for each key.
    Add(Keys, Amount),
    /// Adds an amount for each key, in a batch.
    AddBatch(Keys, Amount),
    /// `set`, or `insert_if_absent`.
    Set(Keys, Amount),
    /// Takes an amount for each key.
    Remove(Keys, Amount),
    /// Takes 1 for each key, in a batch.
    RemoveBatch(Keys, Via),
    /// Asks the filter and a view of it, one by one and in a batch.
    Look(Keys, Via),
    /// Inserts a batch through the form that threads share, and converts back.
    Share(Keys),
    /// Changes the filter as a whole.
    Whole(WholeOp),
    /// Uses the second filter.
    Pair(PairOp),
}

/// A step that moves every key of one filter.
#[derive(Arbitrary, Clone, Debug)]
pub enum WholeOp {
    /// Resizes to this many 64ths of the keys, and a few more.
    Resize(u8, u8),
    /// `shrink_to_fit`, whose bytes must depend on the contents alone.
    Shrink,
    /// A round trip through bytes.
    Reload(Route),
    /// `clone`.
    Clone,
    /// `clear`.
    Clear,
}

/// A step on both filters.
#[derive(Arbitrary, Clone, Debug)]
pub enum PairOp {
    /// The first becomes the second, and a new one with these keys takes its place.
    Start(Shape, Keys),
    /// The second becomes a copy of the first.
    Copy,
    /// They change places.
    Swap,
    /// Adds the second to the first.
    Merge,
    /// The first becomes the merge of views of itself and up to four times the second.
    Merged(u8),
    /// The first becomes a combination of both.
    Combine(Combination),
}
