//! Changing a filter's size.

/// The calls on an owned filter as a whole.
#[macro_export]
macro_rules! sizing_calls {
    ($owned:ident) => {
        impl $owned {
            /// Removes every key, and keeps the table.
            pub fn clear(&mut self) {
                $crate::Owned::clear(&mut self.store.contents);
            }

            /// `clone`, with a failed allocation as an error.
            pub fn try_clone(&self) -> Result<Self, $crate::Error> {
                Ok(Self { store: self.store.try_clone()? })
            }

            /// Sizes the table for `capacity` keys in all, in linear time, with both tables in
            /// memory meanwhile. A filter that may still grow keeps that right.
            ///
            /// Fingerprints keep their length, so the rate when full changes in step with the
            /// capacity. Fails if it would pass 25%, or the keys would not fit. To grow at a
            /// promised rate, use the builder's `grow_to`.
            pub fn resize(&mut self, capacity: usize) -> Result<(), $crate::Error> {
                self.store.resize(capacity)
            }

            /// Takes the least memory that holds the contents, in linear time.
            ///
            /// The result, bytes included, depends on the contents alone. So an approximate filter
            /// is then full, and an exact one has no maximum. Fails if memory runs out.
            pub fn shrink_to_fit(&mut self) -> Result<(), $crate::Error> {
                self.store.shrink_to_fit()
            }
        }
    };
}
