//! Choosing a filter's settings, and building one from all its keys at once.

mod bulk;
mod request;
mod sorted;

pub use bulk::BulkBuilder;
pub(crate) use request::{Precision, of_slots};

use crate::filter::{Kind, Members, Mode, Owned, Plain, filter_of, format_of};
use crate::{Config, Contents, Copies, Filter, Format, Result, Scalable, Store, sizing};
use core::fmt;
use core::marker::PhantomData;
use request::Request;

/// The settings of a new filter, from its `builder`. They are checked when it is built.
///
/// ```
/// let mut filter = rsqf::Rsqf::builder(0, 0.01).seed(7).grow_to(1_000_000).build()?;
/// filter.try_extend(0..10_000)?;
/// assert!(filter.capacity() < 20_000);
/// # Ok::<(), rsqf::Error>(())
/// ```
#[must_use]
pub struct Builder<K, P, M = Copies> {
    request: Request,
    filter: PhantomData<fn(K, P, M)>,
}

impl<K, P, M> Clone for Builder<K, P, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K, P, M> Copy for Builder<K, P, M> {}

/// Leaves out the seed, which may be secret.
impl<K, P, M> fmt::Debug for Builder<K, P, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("capacity", &self.request.capacity)
            .field("precision", &self.request.precision)
            .field("grow_to", &self.request.grow_to)
            .finish_non_exhaustive()
    }
}

impl<K, P, M> Builder<K, P, M> {
    pub(crate) fn new(capacity: usize, precision: Precision) -> Self {
        let request = Request { capacity, precision, seed: sizing::DEFAULT_SEED, grow_to: None };
        Builder { request, filter: PhantomData }
    }

    /// Hashes keys with `seed`, and not the fixed default. Only equal seeds merge.
    pub fn seed(mut self, seed: u64) -> Self {
        self.request.seed = seed;
        self
    }
}

impl<K: Kind, C: Contents<'static>, M: Mode> Builder<K, Store<C>, M> {
    /// Lets the filter grow by itself to `max_capacity` keys and no further, and keep its rate there.
    /// Without it, only an exact filter grows, and with no limit.
    ///
    /// Each doubling still to come costs an approximate filter one more bit a key. It is also the way to
    /// size filters that are built apart and will be merged: give each the keys in all of them.
    pub fn grow_to(mut self, max_capacity: usize) -> Self {
        self.request.grow_to = Some(max_capacity);
        self
    }

    /// An empty filter. Fails as its `new` does, or if the maximum is below the capacity.
    pub fn build(self) -> Result<Plain<K, C, M>> {
        Store::empty(self.config(0)?).map(filter_of)
    }

    /// Checks the settings, for a filter with room for at least `keys`.
    pub(crate) fn config(self, keys: usize) -> Result<Config> {
        Ok(Config {
            is_set: M::IS_SET,
            ..self.request.holding(keys).check(format_of::<K, Store<C>>())?
        })
    }
}

impl<M: Mode> Builder<Members, Scalable<'static>, M> {
    /// An empty filter. Fails as its `new` does.
    pub fn build(self) -> Result<Filter<Members, Scalable<'static>, Owned<M>>> {
        Scalable::new(Config { is_set: M::IS_SET, ..self.request.check(Format::SCALABLE)? })
            .map(filter_of)
    }
}
