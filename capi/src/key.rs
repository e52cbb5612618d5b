//! Keys as C passes them, and their hashes.

use crate::overlap::Span;
use crate::pointers::{answer_last, answers, input};
use crate::status::{Result, Status};
use rsqf::{Key, KeyHash};
use std::ffi::c_void;
use std::slice;

/// The seed of the constructors that take none.
pub const RSQF_DEFAULT_SEED: u64 = 0;

/// One key of a batch.
#[repr(C)]
pub struct RawKey {
    /// Its bytes.
    pub data: *const c_void,
    /// How many there are.
    pub len: usize,
}

/// A key that only [`batch`] hands out, and so may be read.
#[repr(transparent)]
pub struct CheckedKey(RawKey);

impl Key for CheckedKey {
    #[inline]
    fn hash_key(&self, seed: u64) -> u64 {
        let RawKey { data, len } = self.0;
        // SAFETY: `batch` checked it, and only an empty key may be null.
        let bytes = if len == 0 { &[] } else { unsafe { slice::from_raw_parts(data.cast(), len) } };
        <[u8]>::hash_key(bytes, seed)
    }
}

/// The bytes of one key.
///
/// # Safety
///
/// As for [`input`].
#[inline]
pub unsafe fn one<'a>(key: *const c_void, len: usize) -> Result<&'a [u8]> {
    // SAFETY: the caller's promise.
    unsafe { input(key.cast(), len, "key") }
}

/// A batch of keys, all checked before any is used.
///
/// # Safety
///
/// As for [`input`], for the array and for each key in it.
pub unsafe fn batch<'a>(keys: *const RawKey, len: usize) -> Result<&'a [CheckedKey]> {
    // SAFETY: the caller's promise; the two types of key have one layout.
    let keys = unsafe { input(keys.cast::<CheckedKey>(), len, "keys")? };
    for CheckedKey(key) in keys {
        // SAFETY: the caller's promise.
        unsafe { input(key.data.cast::<u8>(), key.len, "the data of one of the keys")? };
    }
    Ok(keys)
}

/// A batch of integer keys.
///
/// # Safety
///
/// As for [`input`].
pub unsafe fn integers<'a>(keys: *const u64, len: usize) -> Result<&'a [u64]> {
    // SAFETY: the caller's promise.
    unsafe { input(keys, len, "keys") }
}

/// A batch of uniform hashes.
///
/// # Safety
///
/// As for [`input`].
pub unsafe fn uniforms<'a>(keys: *const u64, len: usize) -> Result<&'a [KeyHash]> {
    // SAFETY: the caller's promise.
    unsafe { integers(keys, len) }.map(KeyHash::assume_uniform_slice)
}

#[inline]
pub fn uniform(hash: u64) -> KeyHash {
    KeyHash::assume_uniform(hash)
}

/// A key of a batch.
pub trait Batched {
    /// Where its bytes lie, if they are not in the batch itself.
    fn span(&self) -> Span {
        Span::default()
    }
}

impl Batched for CheckedKey {
    fn span(&self) -> Span {
        Span::array(self.0.data.cast::<u8>(), self.0.len)
    }
}

impl Batched for u64 {}

impl Batched for KeyHash {}

/// The keys, and an array for their answers that is apart from them and from their `filter`.
///
/// # Safety
///
/// As for [`answers`].
pub unsafe fn asked<'a, K: Batched, T: Copy + Default>(
    keys: &[K],
    filter: [Span; 2],
    out: *mut T,
) -> Result<(&[K], &'a mut [T])> {
    // SAFETY: the caller's promise.
    Ok((keys, unsafe { answers(keys.iter().map(K::span).chain(filter), out, keys)? }))
}

/// The hash that a filter with this `seed` gives to the `len` bytes at `key`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rsqf_hash(
    key: *const c_void,
    len: usize,
    seed: u64,
    out: *mut u64,
) -> Status {
    // SAFETY: the header's rules on arrays and outputs.
    unsafe { answer_last([], out, || Ok(one(key, len)?.hash_key(seed))) }
}

/// The hash of an integer key. It is that of its 8 little-endian bytes on every platform, and the
/// one that Rust gives to the same number.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_hash_u64(key: u64, seed: u64) -> u64 {
    key.hash_key(seed)
}

/// The hash of a signed integer key. From 0 up it is that of `rsqf_hash_u64`.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_hash_i64(key: i64, seed: u64) -> u64 {
    key.hash_key(seed)
}

/// The hash of a number. A whole one has that of the same integer, and all NaNs have one.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_hash_f64(key: f64, seed: u64) -> u64 {
    key.hash_key(seed)
}

/// The hash of a missing value: Rust's `None`.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_hash_none(seed: u64) -> u64 {
    None::<u8>.hash_key(seed)
}
