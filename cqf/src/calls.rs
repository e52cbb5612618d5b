//! The calls that are the same for approximate and exact counts, written and documented once.

/// The sums over a filter or a view.
macro_rules! counting_calls {
    ($view:ident, for $($type:ty),*) => {$(
        impl $type {
            /// The number of fingerprints with a count above 0.
            pub fn distinct(&self) -> usize {
                self.store.len()
            }

            /// The sum of all counts.
            pub fn total(&self) -> u128 {
                self.store.contents.total
            }

            /// The sum over all fingerprints of the two counts' product, or `u128::MAX` if it is larger.
            ///
            /// It is never below the true value. It takes linear time, and fails if the filters could
            /// not be merged for their seeds or key lengths.
            pub fn inner_product<'b>(&self, other: impl Into<$view<'b>>) -> Result<u128, Error> {
                rsqf_core::Store::inner_product([self.store.as_borrowed(), other.into().store])
            }
        }
    )*};
}

pub(crate) use counting_calls;
