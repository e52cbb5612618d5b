//! The filters that threads share.

/// The calls on a shared filter as a whole. `$from` and `$to` convert from and to the plain one.
#[macro_export]
macro_rules! shared_calls {
    ($shared:ident, $plain:ident, $from:ident, $to:ident) => {
        impl $shared {
            /// A shared copy of `filter`, in linear time. Fails if memory runs out.
            pub fn $from(filter: &$plain) -> Result<Self, $crate::Error> {
                Ok(Self { shards: $crate::shards::Shards::of(&filter.store)? })
            }

            /// A plain copy as of one moment, equal to one filled with the same keys on one thread.
            ///
            /// It takes linear time, and writers wait meanwhile. Fails if memory runs out.
            pub fn $to(&self) -> Result<$plain, $crate::Error> {
                Ok($plain { store: self.shards.to_plain()? })
            }

            /// Whether the filter holds nothing. It takes every lock.
            pub fn is_empty(&self) -> bool {
                self.shards.len() == 0
            }

            /// The capacity that a plain filter would have, with the keys held now. It takes every lock.
            pub fn capacity(&self) -> usize {
                self.shards.capacity()
            }

            /// The capacity past which adding a key is an error.
            pub fn max_capacity(&self) -> usize {
                self.shards.whole().terms.max_capacity
            }

            /// The seed that keys are hashed with.
            #[inline]
            pub fn seed(&self) -> u64 {
                self.shards.seed
            }

            /// How many bits of each hash are kept.
            #[inline]
            pub fn fingerprint_bits(&self) -> u32 {
                self.shards.fingerprint_bits()
            }

            /// All the heap memory that the filter holds. It takes every lock.
            pub fn memory_bytes(&self) -> usize {
                self.shards.memory_bytes()
            }

            /// The instructions in use: at first, the fastest that this CPU has.
            pub fn backend(&self) -> $crate::Backend {
                $crate::backend_of(self.shards.whole().blank.token)
            }

            /// Changes the instructions in use. Fails if this CPU lacks them.
            pub fn set_backend(&self, backend: $crate::Backend) -> Result<(), $crate::Error> {
                $crate::token_for(backend).map(|token| self.shards.set_token(token))
            }

            /// Checks every invariant, in linear time. Writers wait meanwhile.
            pub fn validate(&self) -> Result<(), $crate::Error> {
                self.shards.validate()
            }

            /// Removes every key at one moment, and keeps the memory.
            pub fn clear(&self) {
                self.shards.clear();
            }
        }

        impl ::core::fmt::Debug for $shared {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.debug_struct(stringify!($shared))
                    .field("keys", &self.shards.len())
                    .field("max_capacity", &self.max_capacity())
                    .field("fingerprint_bits", &self.fingerprint_bits())
                    .finish_non_exhaustive()
            }
        }
    };
}
