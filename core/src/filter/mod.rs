//! The one public filter, of which `Rsqf`, `Cqf`, `RangeFilter` and their views are aliases.
//!
//! Every public method is written once, in the file for its job. An `impl` block picks its types by
//! their shape, and not by a bound, since rustdoc shows an alias every block of its shape.
//!
//! | Module | Calls |
//! |---|---|
//! | `files`, `traits` | On every filter: bytes, views, back ends and the usual traits |
//! | `tables`, `merges`, `iter` | On each filter of one table: its size, merging and listing |
//! | `keys` | On each filter that takes any key: hashes, and the promised rate |
//! | `members`, `layouts`, `scalable` | Membership: on keys, and what one table or several add to that |
//! | `counts`, `exact`, `map` | Approximate counts, exact counts, and values on keys |
//! | `sorted` | Exact counts as streams, in the order of their table |
//! | `ranges`, `short_ranges` | The range filters |

mod counts;
mod exact;
mod files;
mod iter;
mod keys;
mod kinds;
mod layouts;
mod map;
mod members;
mod merges;
mod ranges;
mod scalable;
mod short_ranges;
mod sorted;
mod tables;
mod traits;

pub use iter::{Iter, Listed};
pub use kinds::*;
pub use map::Values;
pub use members::Contains;
pub use merges::Operand;
pub(crate) use merges::with_inputs;
pub use scalable::ScalableOperand;
pub use sorted::KeyOrder;

use crate::{Format, Parts, Store};
use core::marker::PhantomData;
use rsqf_kernel::arch::Plane;

/// Any filter, or a view of one. Each has a name of its own, such as `Rsqf`, whose page lists just its
/// calls. This type is only for code that is generic over several.
///
/// - `K` is the kind of filter: what it is asked, and so which calls it has.
/// - `P` is its parts: what it is made of.
/// - `A` says whether it owns those, or is a view of bytes that lie elsewhere.
pub struct Filter<K, P, A = Owned> {
    pub(crate) parts: P,
    access: A,
    kind: PhantomData<K>,
}

/// A view, over bytes that live for `'a`, of a filter with parts like `P`.
pub type View<'a, K, P> = Filter<K, P, Viewed<'a>>;

/// A filter that owns one table, with contents `C`.
pub type Plain<K, C, M = Copies> = Filter<K, Store<C>, Owned<M>>;

/// Marks a filter that owns its parts, and so can be changed. `M` is what it makes of repeated keys.
pub struct Owned<M = Copies>(PhantomData<M>);

/// Marks a view.
pub struct Viewed<'a> {
    /// The file that it was opened from, unless it is a view of a filter in memory.
    file: Option<Plane<'a>>,
    is_verified: bool,
}

/// [`Owned`] or [`Viewed`].
pub trait Access {
    /// That of a new filter which is made from this one.
    type Mode: Mode;

    /// Whether it is a view.
    const IS_VIEW: bool;

    /// The file that it was opened from, if it is a view of one.
    #[doc(hidden)]
    fn file(&self) -> Option<&[u8]> {
        None
    }

    #[doc(hidden)]
    fn is_verified(&self) -> bool {
        true
    }

    #[doc(hidden)]
    fn share(&self) -> Self;
}

impl<M: Mode> Access for Owned<M> {
    type Mode = M;

    const IS_VIEW: bool = false;

    fn share(&self) -> Self {
        Owned(PhantomData)
    }
}

impl Access for Viewed<'_> {
    type Mode = Copies;

    const IS_VIEW: bool = true;

    #[inline]
    fn file(&self) -> Option<&[u8]> {
        self.file.as_ref().map(Plane::bytes)
    }

    #[inline]
    fn is_verified(&self) -> bool {
        self.is_verified
    }

    fn share(&self) -> Self {
        Viewed { file: self.file.as_ref().and_then(Plane::share), is_verified: self.is_verified }
    }
}

/// The filter that owns `parts`. As a method, it would be public API.
#[inline]
pub fn filter_of<K, P, M>(parts: P) -> Filter<K, P, Owned<M>> {
    Filter { parts, access: Owned(PhantomData), kind: PhantomData }
}

/// The way back.
pub fn parts_of<K, P, M>(filter: Filter<K, P, Owned<M>>) -> P {
    filter.parts
}

/// The kind of file of a filter.
pub(crate) fn format_of<'a, K: Kind, P: Parts<'a>>() -> &'static Format {
    K::FORMAT.unwrap_or(P::FORMAT)
}
