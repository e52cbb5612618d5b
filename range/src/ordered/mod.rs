//! The order-preserving filter: a model gives each key a position, and the table stores those.

mod build;
mod fit;
mod model;
mod search;
mod storage;

pub(crate) use build::build;
pub use search::Ordered;

use crate::budget::Budget;
use crate::{Result, keys};
use rsqf_core::ranges::OrderedSearch;

impl OrderedSearch for Ordered<'_> {
    fn from_keys(keys: &[u64], bits_per_key: f64) -> Result<Self> {
        let budget = Budget::ordered(bits_per_key)?;
        let keys = keys::distinct(keys)?;
        build(&keys, budget.bytes(keys.len())?)
    }

    fn len(&self) -> usize {
        self.len
    }
}
