//! How keys become hashes. Stored filters depend on it, so it never changes.

#[cfg(feature = "std")]
mod paths;
mod values;
mod wrappers;

pub use wrappers::{Hashed, Sequence};

use alloc::borrow::{Cow, ToOwned};
use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::string::String;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use rsqf_kernel::arch::{KeyHash, Token, bits_of, enter, with_family};
use xxhash_rust::xxh3::xxh3_64_with_seed as xxh3;

/// A value that a filter can hold. Its hash is the same on every platform and in every release,
/// which `std::hash::Hash` does not promise.
///
/// A string and its bytes are one key, and so are equal integers of any type. So are `1`, `1.0`
/// and `true`; `'a'` and `"a"`; a path and its text; and `Some(key)` and `key`. All NaNs are one key, and `None` is a key
/// of its own. Tuples keep their field boundaries, so `("ab", "c")` is not `("a", "bc")`.
///
/// [`Sequence`] makes a key of a list of keys, and [`Hashed`] of anything that implements `Hash`.
///
/// Whoever knows the seed can choose keys that collide. If keys come from strangers, give the
/// builder a secret one.
///
/// To implement it, pass the seed on to a tuple of your fields:
///
/// ```
/// struct Row {
///     tenant: u32,
///     name: String,
/// }
///
/// impl rsqf::Key for Row {
///     fn hash_key(&self, seed: u64) -> u64 {
///         (self.tenant, &self.name).hash_key(seed)
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a key",
    note = "wrap a list of keys in `Sequence(..)`, or any type that implements `Hash` in `Hashed(..)`",
    note = "for a type of your own in a stored filter, implement `Key`",
    note = "a `Fingerprint` is no key, since most of its hash is gone: merge its filter instead"
)]
pub trait Key {
    /// A well-mixed hash. Equal keys must give equal hashes.
    ///
    /// It is for filters to call. To hash a key once for many calls, use the filter's `hash`: the
    /// number that this returns would be another key.
    fn hash_key(&self, seed: u64) -> u64;

    /// The hashes of `keys`, if they are their own.
    #[doc(hidden)]
    #[inline]
    fn as_hashes(_keys: &[Self]) -> Option<&[u64]>
    where
        Self: Sized,
    {
        None
    }

    /// Fills `hashes` with those of the first keys.
    #[doc(hidden)]
    #[inline]
    fn hash_each(keys: &[Self], seed: u64, _: Token, hashes: &mut [u64])
    where
        Self: Sized,
    {
        hash_in_turn(keys, seed, hashes);
    }
}

#[inline(always)]
fn hash_in_turn(keys: &[impl Key], seed: u64, hashes: &mut [u64]) {
    for (hash, key) in hashes.iter_mut().zip(keys) {
        *hash = key.hash_key(seed);
    }
}

impl Key for KeyHash {
    #[inline]
    fn hash_key(&self, _: u64) -> u64 {
        self.to_bits()
    }

    #[inline]
    fn as_hashes(keys: &[KeyHash]) -> Option<&[u64]> {
        Some(bits_of(keys))
    }
}

macro_rules! keys_as_bytes {
    ($($(#[$attribute:meta])* [$($generics:tt)*] $type:ty, $key:ident => $bytes:expr;)*) => {$(
        $(#[$attribute])*
        impl<$($generics)*> Key for $type {
            #[inline]
            fn hash_key(&self, seed: u64) -> u64 {
                let $key = self;
                xxh3($bytes, seed)
            }
        }
    )*};
}

keys_as_bytes! {
    [] [u8], key => key;
    [const N: usize] [u8; N], key => key;
    [] Vec<u8>, key => key;
    [] str, key => key.as_bytes();
    [] String, key => key.as_bytes();
    [] Ipv4Addr, key => &key.octets();
    [] Ipv6Addr, key => &key.octets();
    [] char, key => key.encode_utf8(&mut [0; 4]).as_bytes();
    #[cfg(feature = "bytes")] [] bytes::Bytes, key => key;
    #[cfg(feature = "bytes")] [] bytes::BytesMut, key => key;
    #[cfg(feature = "uuid")] [] uuid::Uuid, key => key.as_bytes();
}

impl Key for IpAddr {
    #[inline]
    fn hash_key(&self, seed: u64) -> u64 {
        match self {
            IpAddr::V4(address) => address.hash_key(seed),
            IpAddr::V6(address) => address.hash_key(seed),
        }
    }
}

/// `bits` is the value in two's complement; the sign tells `-1` from `u128::MAX`.
#[inline]
fn hash_integer(negative: bool, bits: u128, seed: u64) -> u64 {
    if let Ok(small) = u64::try_from(bits) {
        return xxh3(&small.to_le_bytes(), seed);
    }
    let mut bytes = [u8::from(negative); 17];
    bytes[1..].copy_from_slice(&bits.to_le_bytes());
    xxh3(&bytes, seed)
}

macro_rules! integer_keys {
    ($($type:ty)*) => {$(
        impl Key for $type {
            #[inline]
            fn hash_key(&self, seed: u64) -> u64 {
                hash_integer(u128::try_from(*self).is_err(), *self as u128, seed)
            }

            /// The hash of an integer has no loop, so the compiler can make several in each vector.
            #[inline]
            fn hash_each(keys: &[Self], seed: u64, token: Token, hashes: &mut [u64]) {
                with_family!(token, |cpu| enter!(cpu, hash_in_turn(keys, seed, hashes)))
            }
        }
    )*};
}

integer_keys!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! pointer_keys {
    ($($(#[$attribute:meta])* $type:ty),*) => {$(
        $(#[$attribute])*
        impl<K: Key + ?Sized> Key for $type {
            #[inline]
            fn hash_key(&self, seed: u64) -> u64 {
                K::hash_key(self, seed)
            }
        }
    )*};
}

pointer_keys!(&K, &mut K, Box<K>, Rc<K>, #[cfg(target_has_atomic = "ptr")] Arc<K>);

impl<K: Key + ToOwned + ?Sized> Key for Cow<'_, K> {
    #[inline]
    fn hash_key(&self, seed: u64) -> u64 {
        K::hash_key(self, seed)
    }
}

/// A tuple hashes the hashes of its fields, which have one length and so keep their boundaries.
macro_rules! tuple_keys {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Key, $($rest: Key),*> Key for ($first, $($rest,)*) {
            #[inline]
            #[allow(non_snake_case)]
            fn hash_key(&self, seed: u64) -> u64 {
                let ($first, $($rest,)*) = self;
                let fields = [$first.hash_key(seed), $($rest.hash_key(seed)),*];
                xxh3(fields.map(u64::to_le_bytes).as_flattened(), seed)
            }
        }
        tuple_keys!($($rest)*);
    };
}

tuple_keys!(A B C D E F G H I J K L);
