//! Keys that stand for another key where they can, so that a column's type makes no difference.

use super::{Key, xxh3};
use core::net::{SocketAddr, SocketAddrV4, SocketAddrV6};

impl Key for bool {
    #[inline]
    fn hash_key(&self, seed: u64) -> u64 {
        u8::from(*self).hash_key(seed)
    }
}

impl Key for f64 {
    #[inline]
    fn hash_key(&self, seed: u64) -> u64 {
        const QUIET_NAN: u64 = 0x7ff8 << 48;
        const LEAST: f64 = i128::MIN as f64;
        // Most whole numbers take the first test, which is one instruction each way.
        let small = *self as i64;
        if small as f64 == *self && small != i64::MAX {
            return small.hash_key(seed);
        } else if (LEAST..-LEAST).contains(self) && self.abs() >= i64::MAX as f64 {
            return (*self as i128).hash_key(seed);
        }
        // No text has the byte 0xff, and no integer nine bytes.
        let (bits, mut bytes) = (if self.is_nan() { QUIET_NAN } else { self.to_bits() }, [0xff; 9]);
        bytes[1..].copy_from_slice(&bits.to_le_bytes());
        xxh3(&bytes, seed)
    }
}

impl Key for f32 {
    #[inline]
    fn hash_key(&self, seed: u64) -> u64 {
        f64::from(*self).hash_key(seed)
    }
}

impl<K: Key> Key for Option<K> {
    #[inline]
    fn hash_key(&self, seed: u64) -> u64 {
        // Any bytes would be some other key's.
        self.as_ref().map_or_else(|| !xxh3(&[], seed), |key| key.hash_key(seed))
    }
}

macro_rules! socket_keys {
    ($($type:ty),*) => {$(
        impl Key for $type {
            #[inline]
            fn hash_key(&self, seed: u64) -> u64 {
                (self.ip(), self.port()).hash_key(seed)
            }
        }
    )*};
}

socket_keys!(SocketAddr, SocketAddrV4, SocketAddrV6);
