//! Facts about the library, and about one filter.

use crate::status::c_string;
use rsqf::Backend;
use std::ffi::c_char;
use std::sync::LazyLock;

/// The sizes and settings of a filter of any kind.
#[repr(C)]
pub struct Info {
    /// The keys that it holds: each copy in an `rsqf_filter`, and distinct ones in the others.
    pub len: u64,
    /// The keys that it is now sized for.
    pub capacity: u64,
    /// The number of keys past which adding one is `RSQF_FULL`.
    pub max_capacity: u64,
    /// The low 64 bits of the sum of all counts. In an `rsqf_filter` that sum is `len`.
    pub total_low: u64,
    /// The high 64 bits of that sum.
    pub total_high: u64,
    /// The memory that its table takes: 0 for a view.
    pub memory_bytes: u64,
    /// The bytes that `to_bytes` writes.
    pub stored_len: u64,
    /// The seed that keys are hashed with.
    pub seed: u64,
    /// How many bits of each hash are kept. In an `rsqf_exact` it is `key_bits`.
    pub fingerprint_bits: u64,
    /// The chance that an absent key seems present, with these contents.
    pub false_positive_rate: f64,
    /// The rate that it was asked for. No call passes it, unless it names a new one.
    pub promised_rate: f64,
    /// Whether it is a set, or a view of one.
    pub is_set: bool,
}

impl Info {
    /// That of a full filter with no seed, fingerprints or rate.
    pub fn new(len: usize, total: u128, memory_bytes: usize, stored_len: usize) -> Info {
        Info {
            len: len as u64,
            capacity: len as u64,
            max_capacity: len as u64,
            total_low: total as u64,
            total_high: (total >> 64) as u64,
            memory_bytes: memory_bytes as u64,
            stored_len: stored_len as u64,
            seed: 0,
            fingerprint_bits: 0,
            false_positive_rate: 0.0,
            promised_rate: 0.0,
            is_set: false,
        }
    }
}

/// The library's version, such as "0.2.0". The string lasts for ever.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The name of the instructions chosen for this CPU, such as "avx2-bmi2". The string lasts for ever.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_backend() -> *const c_char {
    static NAME: LazyLock<[u8; 32]> = LazyLock::new(|| c_string(Backend::default()));
    NAME.as_ptr().cast()
}
