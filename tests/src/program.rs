//! Sequences of operations. Any bytes decode to one, so proptest and the fuzzer share them.
//!
//! Their keys aim at full tables, long clusters, the edges of blocks and the end of the table.

use crate::filter::Type;
use crate::keys::Keys;
use arbitrary::Arbitrary;

/// Steps on two filters. They change the first, and the second is their other operand. A step that a
/// filter has no call for is passed over.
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
    /// From 1 to 32, for a map.
    pub value_bits: u32,
}

impl Shape {
    /// As close to `slots` as the width allows.
    pub fn new(slots: usize, width: u32, grows: bool) -> Shape {
        let fits = slots.ilog2() + width <= 64;
        Shape { slots: if fits { slots } else { 1 << (64 - width) }, width, grows, value_bits: 5 }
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
        let shape = Shape::new(64 * blocks, width, input.int_in_range(0..=3u8)? == 3);
        Ok(Shape { value_bits: input.int_in_range(1..=32)?, ..shape })
    }
}

/// A count to add, take or set, or a map's new value. A filter that does not count adds and takes 1.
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

/// Which form of a batch of adds to use.
#[derive(Arbitrary, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// The one that takes hashes.
    Hashes,
    /// The one that takes keys.
    Keys,
    /// `try_extend`.
    Stream,
    /// `add_counts` or `insert_and_mark`, where the filter has either.
    Other,
}

/// A way to copy a filter through its bytes.
#[derive(Arbitrary, Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Route {
    Slice,
    Stream,
    View,
    UnverifiedView,
    /// A clone of a view that owns the bytes, after that view is gone.
    Owner,
    /// The form that threads share.
    Shared,
}

impl Route {
    /// Every route.
    pub const ALL: [Route; 6] = [
        Route::Slice,
        Route::Stream,
        Route::View,
        Route::UnverifiedView,
        Route::Owner,
        Route::Shared,
    ];
}

/// A set operation.
#[derive(Arbitrary, Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Combination {
    Union,
    Intersection,
    Difference,
    Without,
}

/// Which form of a filter takes a call.
#[derive(Arbitrary, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The filter itself.
    Plain,
    /// The one that threads share, which is then converted back.
    Shared,
}

/// What `retain` or `map_counts` does to each entry.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Rule {
    /// Keeps those whose fingerprint has this parity.
    Parity(bool),
    /// Keeps those in this many 256ths of the table.
    Below(u8),
    /// Drops every second one.
    Alternate,
    /// Halves each count, or keeps each copy.
    Halve,
    /// Multiplies each count, keeps each copy, or [relabels](relabel) each value.
    Times(u8),
}

impl Rule {
    /// Gives the new count of each entry in turn. A copy is kept unless that is 0.
    pub fn counter(self) -> impl FnMut(u64, u64) -> u64 {
        let mut turns = [0, 1].into_iter().cycle();
        move |hash, count| match self {
            Rule::Parity(odd) => count * u64::from((hash.count_ones() % 2 == 1) == odd),
            Rule::Below(share) => count * u64::from(hash >> 56 < share.into()),
            Rule::Alternate => count * turns.next().unwrap(),
            Rule::Halve => count / 2 + u64::from(count == 1),
            Rule::Times(factor) => count.saturating_mul(factor.into()),
        }
    }
}

/// A map's new value, of which it keeps the low bits. It puts the values of one key out of order.
pub fn relabel(value: u64, factor: u8) -> u64 {
    (!value).wrapping_mul(factor.into())
}

/// An order in which one filter's output reaches another.
#[derive(Arbitrary, Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Order {
    Ascending,
    Descending,
    /// Up to eight ascending streams, which take turns.
    Interleaved(u8),
}

impl Order {
    /// Ascending `items`, in this order.
    pub fn arrange<T: Copy>(self, items: &[T]) -> Vec<T> {
        match self {
            Order::Ascending => items.to_vec(),
            Order::Descending => items.iter().rev().copied().collect(),
            Order::Interleaved(streams) => {
                let len = items.len().div_ceil(1 + usize::from(streams % 8));
                (0..len).flat_map(|i| items[i..].iter().step_by(len)).copied().collect()
            }
        }
    }
}

/// One step. Those that do not say "batch" take their keys one by one.
#[derive(Arbitrary, Clone, Debug)]
pub enum Op {
    /// Adds 1 for each key.
    Insert(Keys),
    /// Adds 1 for each key, in a batch.
    InsertBatch(Keys, Way, Form),
    /// Adds an amount for each key.
    Add(Keys, Amount),
    /// Adds an amount for each key, in a batch.
    AddBatch(Keys, Amount),
    /// `set`, or a map's `replace`.
    Set(Keys, Amount),
    /// Takes an amount for each key.
    Remove(Keys, Amount),
    /// Takes 1 for each key, in a batch.
    RemoveBatch(Keys, Via, Form),
    /// Asks the filter and a view of it, one by one and in a batch.
    Look(Keys, Via),
    /// Changes the filter as a whole.
    Whole(WholeOp),
    /// Uses the second filter.
    Pair(PairOp),
}

/// A step that moves every key of one filter.
#[derive(Arbitrary, Clone, Debug)]
pub enum WholeOp {
    /// Resizes to this many 64ths of the keys, and a few more.
    Resize(u8, u8, Form),
    /// `set_max_capacity`, to as many.
    SetMax(u8, u8, Form),
    /// `reserve`, for eight times so many keys.
    Reserve(u8, Form),
    /// `shrink_to_fit`, whose bytes must depend on the contents alone.
    Shrink(Form),
    /// `set_rate`, to about 2 to the minus this.
    SetRate(u8, Form),
    /// `shrink_to_rate`, for as much.
    ShrinkToRate(u8, Form),
    /// `retain` or `map_counts`.
    Recount(Rule, Form),
    /// `empty_like`.
    EmptyLike,
    /// `into_set`.
    IntoSet,
    /// `from_rsqf` or `to_rsqf`.
    OtherLayout,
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
    /// The first becomes the second, and a new one with these keys takes its place. It is of the
    /// type given, if the two combine.
    Start(Type, Shape, Keys),
    /// The second becomes the first's `empty_like`, with these keys.
    Part(Keys),
    /// The second becomes a copy of the first.
    Copy,
    /// They change places.
    Swap,
    /// Adds the second to the first, once or twice.
    Merge(bool, Form),
    /// The same, within a rate of about 2 to the minus this.
    MergeWithin(u8, Form),
    /// `union_with` the second.
    UnionWith(Form),
    /// Adds what the second iterates over to the first: in a batch, or one by one.
    Feed(Order, bool),
    /// The first becomes the merge of itself and up to four times the second.
    Merged(u8),
    /// The first becomes a combination of both.
    Combine(Combination),
}
