//! The types that tell one filter from another. None has a value.

use crate::Format;
use core::marker::PhantomData;
use rsqf_kernel::Item;

/// What a filter is asked, and so which calls it has.
pub trait Kind {
    /// An entry of its table: a hash, alone or with a count.
    type Entry: Item;

    /// The kind of its file, unless its parts tell that.
    const FORMAT: Option<&'static Format> = None;
}

/// The kinds that take any [`Key`](crate::Key), and keep `X` for its fingerprint.
pub struct ByKey<X>(PhantomData<X>);

/// That a key is there.
pub enum Member {}

/// How often a key is there.
pub enum Count {}

/// Small values.
pub enum Value {}

/// Membership filters.
pub type Members = ByKey<Member>;

/// Approximate counts.
pub type Counts = ByKey<Count>;

/// Maps.
pub type Maps = ByKey<Value>;

/// Exact counts of integers.
pub enum Exact {}

/// The kinds that are asked about ranges of integers, and answer by `X`.
pub struct Ranges<X>(PhantomData<X>);

/// By a model of the keys, which keeps their order.
pub enum Modelled {}

/// By hashes that keep neighbours together.
pub enum Short {}

/// By hashes of the keys' leading bits.
pub enum Prefixed {}

/// Filters that are asked about ranges of byte strings.
pub enum ByteRanges {}

impl Kind for Members {
    type Entry = u64;
}

impl Kind for Counts {
    type Entry = (u64, u64);
}

impl Kind for Maps {
    type Entry = u64;
    const FORMAT: Option<&'static Format> = Some(Format::MAP);
}

impl Kind for Exact {
    type Entry = (u64, u64);
    const FORMAT: Option<&'static Format> = Some(Format::EXACT);
}

impl Kind for Ranges<Modelled> {
    type Entry = u64;
}

impl Kind for Ranges<Short> {
    type Entry = u64;
    const FORMAT: Option<&'static Format> = Some(Format::SHORT_RANGE);
}

impl Kind for Ranges<Prefixed> {
    type Entry = u64;
}

impl Kind for ByteRanges {
    type Entry = u64;
}

/// What a filter makes of a key that seems to be there already: [`Copies`] or [`Once`].
pub trait Mode {
    /// Whether it is [`Once`].
    const IS_SET: bool;
}

/// It takes the key again, so that each can be removed.
pub enum Copies {}

/// It is a set, and takes the key only once. Keys that share a fingerprint then share one entry, so
/// none can be removed.
pub enum Once {}

impl Mode for Copies {
    const IS_SET: bool = false;
}

impl Mode for Once {
    const IS_SET: bool = true;
}
