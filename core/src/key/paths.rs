//! Paths and the system's strings, as the keys of their text.

use super::{Key, xxh3};
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use xxhash_rust::xxh3::Xxh3;

impl Key for OsStr {
    #[inline]
    fn hash_key(&self, seed: u64) -> u64 {
        xxh3(self.as_encoded_bytes(), seed)
    }
}

impl Key for OsString {
    #[inline]
    fn hash_key(&self, seed: u64) -> u64 {
        self.as_os_str().hash_key(seed)
    }
}

/// Passes on the text of `path` in its one form: its components, with a slash between them.
fn tidy(path: &Path, mut put: impl FnMut(&[u8])) {
    let mut separator: &[u8] = b"";
    for component in path.components() {
        let text = component.as_os_str().as_encoded_bytes();
        match component {
            // A drive is the same in either case.
            Component::Prefix(_) => text.iter().for_each(|&byte| {
                put(&[if byte == b'\\' { b'/' } else { byte.to_ascii_uppercase() }]);
            }),
            Component::RootDir => put(b"/"),
            _ => [core::mem::replace(&mut separator, b"/"), text].into_iter().for_each(&mut put),
        }
    }
}

/// Paths that are equal are one key, such as `a/b` and `a//b/`.
impl Key for Path {
    fn hash_key(&self, seed: u64) -> u64 {
        // Most paths are tidy already, and starting a stream takes longer than hashing one whole.
        let (text, mut len) = (self.as_os_str(), 0);
        tidy(self, |piece| len += piece.len());
        if cfg!(unix) && len == text.len() {
            return text.hash_key(seed);
        }
        let mut stream = Xxh3::with_seed(seed);
        tidy(self, |piece| stream.update(piece));
        stream.digest()
    }
}

impl Key for PathBuf {
    #[inline]
    fn hash_key(&self, seed: u64) -> u64 {
        self.as_path().hash_key(seed)
    }
}
