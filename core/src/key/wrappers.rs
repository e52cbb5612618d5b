//! Wrappers that make a key of what is not one.

use super::{Key, xxh3};
use core::hash::{Hash, Hasher};
use xxhash_rust::xxh3::Xxh3;

/// A list of keys as one key: the same as a tuple of them, at any length.
///
/// It takes a slice, an array or any iterator that can be cloned. Pass a `Vec` by reference, or each
/// hash copies it.
///
/// ```
/// use rsqf::{Key, Sequence};
///
/// let words = vec!["to", "be", "or"];
/// assert_eq!(Sequence(&words).hash_key(0), ("to", "be", "or").hash_key(0));
/// assert_eq!(Sequence("to be".split(' ')).hash_key(0), Sequence(&words[..2]).hash_key(0));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Sequence<S>(pub S);

impl<S: IntoIterator<Item: Key> + Clone> Key for Sequence<S> {
    fn hash_key(&self, seed: u64) -> u64 {
        // Starting a stream takes longer than hashing a short list whole.
        const SHORT: usize = 30;
        let mut fields = self.0.clone().into_iter().map(|key| key.hash_key(seed).to_le_bytes());
        let mut first = [[0; 8]; SHORT];
        let len = first.iter_mut().zip(&mut fields).map(|(slot, field)| *slot = field).count();
        if len < SHORT {
            return xxh3(first[..len].as_flattened(), seed);
        }
        let mut stream = Xxh3::with_seed(seed);
        stream.update(first.as_flattened());
        fields.for_each(|field| stream.update(&field));
        stream.digest()
    }
}

/// Anything that implements [`Hash`], as a key.
///
/// **Its hashes may differ between platforms and compilers**, since what `Hash` feeds to a hasher
/// may. A stored filter could then lose every key: for those, implement [`Key`]. `Hashed(&key)` is
/// not the same key as `key`.
///
/// ```
/// #[derive(Hash)]
/// enum Shape {
///     Circle(u32),
/// }
///
/// let mut seen = rsqf::Rsqf::new(100, 0.01)?;
/// seen.insert(rsqf::Hashed(&Shape::Circle(3)))?;
/// assert!(seen.contains(rsqf::Hashed(&Shape::Circle(3))));
/// # Ok::<(), rsqf::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Hashed<T>(pub T);

/// Hashes each piece under the hash of those before it.
struct Chain(u64);

impl Hasher for Chain {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0 = xxh3(bytes, self.0);
    }

    /// A value may write nothing at all, and the seed is no well-mixed hash.
    #[inline]
    fn finish(&self) -> u64 {
        xxh3(&self.0.to_le_bytes(), 0)
    }
}

impl<T: Hash> Key for Hashed<T> {
    #[inline]
    fn hash_key(&self, seed: u64) -> u64 {
        let mut chain = Chain(seed);
        self.0.hash(&mut chain);
        chain.finish()
    }
}
