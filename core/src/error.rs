//! What can go wrong.

use crate::Backend;
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use rsqf_kernel::{Fault, OutOfMemory};

/// Why a call failed. Except for [`Error::PartialBatch`], the filter's contents are unchanged.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// An argument is out of range.
    #[non_exhaustive]
    InvalidParameter {
        /// The parameter's name.
        name: &'static str,
        /// What was given.
        value: String,
        /// What it must be.
        expected: String,
    },
    /// The filter has no room for more keys.
    #[non_exhaustive]
    Full {
        /// The most keys that it may hold.
        capacity: usize,
        /// The length of its fingerprints, if they are too short for it to be given more room.
        short_fingerprints: Option<u32>,
    },
    /// One key was inserted too many times.
    #[non_exhaustive]
    TooManyCopies {
        /// The most copies that inserts accept.
        limit: usize,
    },
    /// One key of a map was given too many values.
    #[non_exhaustive]
    TooManyValues {
        /// The most values that inserts accept, counting each copy.
        limit: usize,
    },
    /// A count would pass `u64::MAX`.
    #[non_exhaustive]
    CountOverflow {
        /// What it would have been.
        count: u128,
    },
    /// An allocation failed.
    #[non_exhaustive]
    OutOfMemory {
        /// The size that was asked for.
        bytes: u64,
    },
    /// This CPU cannot run a back end.
    #[non_exhaustive]
    UnsupportedBackend {
        /// The one that was asked for.
        backend: Backend,
    },
    /// Two filters cannot be combined, because their seeds differ. Seeds may be secret, so it does
    /// not hold them.
    #[non_exhaustive]
    DifferentSeeds,
    /// Two filters cannot be combined, because another of their parameters differs.
    #[non_exhaustive]
    Incompatible {
        /// The parameter that differs.
        name: &'static str,
        /// Its value in the first filter.
        left: u64,
        /// Its value in the other.
        right: u64,
    },
    /// The false-positive rate would pass 25%, or the limit that the caller gave.
    #[non_exhaustive]
    RateTooHigh {
        /// The keys that the result would have room for.
        keys: usize,
        /// The length of its fingerprints.
        fingerprint_bits: u32,
        /// Its rate.
        rate: f64,
        /// The highest rate allowed.
        limit: f64,
    },
    /// The bytes do not start as an rsqf file does.
    #[non_exhaustive]
    NotAFilter,
    /// The file uses something that this release does not know.
    #[non_exhaustive]
    UnsupportedFormat {
        /// The header field.
        name: &'static str,
        /// Its value.
        value: u64,
    },
    /// The file holds another kind of filter.
    #[non_exhaustive]
    WrongKind {
        /// The type that was asked to open it.
        expected: &'static str,
        /// The type that can.
        found: &'static str,
    },
    /// The file is cut short, or other bytes follow it.
    #[non_exhaustive]
    WrongLength {
        /// The bytes that it needs, as far as its header tells.
        expected: u64,
        /// The bytes that there are.
        found: u64,
    },
    /// The file does not match its checksum.
    #[non_exhaustive]
    ChecksumMismatch {
        /// The checksum in the file.
        stored: u64,
        /// The checksum of its bytes.
        computed: u64,
    },
    /// An invariant is broken.
    #[non_exhaustive]
    Corrupt {
        /// Which.
        what: &'static str,
        /// Where, if it is in the table.
        slot: Option<usize>,
    },
    /// A batch on a filter shared between threads stopped part of the way.
    #[non_exhaustive]
    PartialBatch {
        /// `applied[i]` says whether key `i` was applied. Keys past the end were not.
        applied: Vec<bool>,
        /// What stopped it.
        cause: Box<Error>,
    },
}

// Other crates cannot write the variants, which are non-exhaustive. Methods would be public API.

#[cold]
pub fn invalid(name: &'static str, value: impl fmt::Debug, expected: impl fmt::Display) -> Error {
    match (try_format(format_args!("{value:?}")), try_format(expected)) {
        (Ok(value), Ok(expected)) => Error::InvalidParameter { name, value, expected },
        (Err(error), _) | (_, Err(error)) => error.into(),
    }
}

/// `format!`, which would abort if memory ran out.
fn try_format(text: impl fmt::Display) -> Result<String, OutOfMemory> {
    struct Growing(String);
    impl fmt::Write for Growing {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            self.0.try_reserve(piece.len()).map(|()| self.0.push_str(piece)).or(Err(fmt::Error))
        }
    }
    let mut output = Growing(String::new());
    match fmt::write(&mut output, format_args!("{text}")) {
        Ok(()) => Ok(output.0),
        Err(_) => Err(OutOfMemory { bytes: output.0.len() as u64 + 1 }),
    }
}

pub fn different_seeds() -> Error {
    Error::DifferentSeeds
}

pub fn too_many_values(limit: usize) -> Error {
    Error::TooManyValues { limit }
}

/// The error for one key too many, when even whole hashes would not keep the rate.
pub fn out_of_hashes(capacity: usize) -> Error {
    Error::Full { capacity, short_fingerprints: Some(64) }
}

pub fn count_overflow(count: u128) -> Error {
    Error::CountOverflow { count }
}

pub fn rate_too_high(keys: usize, fingerprint_bits: u32, rate: f64, limit: f64) -> Error {
    Error::RateTooHigh { keys, fingerprint_bits, rate, limit }
}

pub fn corrupt(what: &'static str) -> Error {
    Error::Corrupt { what, slot: None }
}

pub fn unsupported(name: &'static str, value: u64) -> Error {
    Error::UnsupportedFormat { name, value }
}

/// Fails unless two filters agree in a parameter.
pub fn require_equal(name: &'static str, left: u64, right: u64) -> Result<(), Error> {
    if left == right { Ok(()) } else { Err(Error::Incompatible { name, left, right }) }
}

/// A rate, to three digits however small it is.
struct Percent(f64);

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut digits, mut unit) = (100.0 * self.0, 1.0);
        while digits > 0.0 && digits < 100.0 && unit < 1e22 {
            (digits, unit) = (10.0 * digits, 10.0 * unit);
        }
        write!(f, "{}%", (digits + 0.5) as u64 as f64 / unit)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const RESTORE: &str = "restore or rebuild it";
        match self {
            Error::InvalidParameter { name, value, expected } => {
                write!(f, "{name} is {value}, but must be {expected}")
            }
            Error::Full { capacity, short_fingerprints: None } => write!(
                f,
                "no room: the filter's capacity is {capacity} keys; remove some, or allow more with \
                 set_max_capacity or resize. Those raise its rate, which a builder's grow_to keeps"
            ),
            Error::Full { capacity, short_fingerprints: Some(64) } => write!(
                f,
                "no room: 64-bit hashes allow only {capacity} keys at this filter's rate; remove \
                 some, or build from the keys again with a higher rate"
            ),
            Error::Full { capacity, short_fingerprints: Some(bits) } => write!(
                f,
                "no room: the filter's capacity is {capacity} keys, because its {bits}-bit \
                 fingerprints are too short for set_max_capacity or resize to allow many more. A \
                 merge keeps the shortest, and merge_within refuses to; build from the keys again, \
                 with grow_to set to the final size"
            ),
            Error::TooManyCopies { limit } => write!(
                f,
                "the filter already has {limit} copies of this key; use insert_if_absent or \
                 insert_many_if_absent for a set, or Cqf to count"
            ),
            Error::TooManyValues { limit } => write!(
                f,
                "the map already has {limit} values on this key, counting copies; remove some, use \
                 insert_if_absent for pairs that repeat, or keep the number of a list as the value"
            ),
            Error::CountOverflow { count } => {
                write!(f, "a count of {count} would pass the largest, {}; add less", u64::MAX)
            }
            Error::OutOfMemory { bytes } => {
                write!(
                    f,
                    "cannot allocate {bytes} bytes; free memory or ask for a smaller capacity"
                )
            }
            Error::UnsupportedBackend { backend } => {
                write!(f, "this CPU cannot run the {backend} back end; see Backend::available")
            }
            Error::DifferentSeeds => {
                write!(f, "the filters differ in seed; build both with the same")
            }
            Error::Incompatible { name, left, right } => write!(
                f,
                "the filters differ in {name} ({left} and {right}); build both with the same, or \
                 one from the other with empty_like"
            ),
            Error::RateTooHigh { keys, fingerprint_bits, rate, limit } => write!(
                f,
                "{keys} keys with {fingerprint_bits}-bit fingerprints would have a false-positive \
                 rate of {}, past the limit of {}; build from the keys again, with grow_to set to \
                 the final size. Make filters that will merge with empty_like, or gather each \
                 Rsqf in a ScalableRsqf",
                Percent(*rate),
                Percent(*limit)
            ),
            Error::NotAFilter => {
                write!(
                    f,
                    "not an rsqf filter: the magic bytes are wrong; check the file and offset"
                )
            }
            Error::UnsupportedFormat { name, value } => write!(
                f,
                "unknown {name} {value}: the file is damaged, or needs a newer release of rsqf"
            ),
            Error::WrongKind { expected, found } => {
                write!(
                    f,
                    "the file's kind of filter is {found}, not {expected}; open it with {found}"
                )
            }
            Error::WrongLength { expected, found } if found < expected => write!(
                f,
                "the filter is truncated: it has {found} bytes and needs {expected}; {RESTORE}"
            ),
            Error::WrongLength { expected, found } => write!(
                f,
                "trailing bytes: the filter ends after {expected} of {found}; pass only its own"
            ),
            Error::ChecksumMismatch { stored, computed } => write!(
                f,
                "the filter is damaged: its checksum is {stored:#018x} but its bytes give \
                 {computed:#018x}; {RESTORE}"
            ),
            Error::Corrupt { what, slot: Some(slot) } => {
                write!(f, "the filter is corrupt at slot {slot}: {what}; {RESTORE}")
            }
            Error::Corrupt { what, slot: None } => {
                write!(f, "the filter is corrupt: {what}; {RESTORE}")
            }
            Error::PartialBatch { applied, cause } => {
                let count = applied.iter().filter(|&&applied| applied).count();
                write!(f, "the batch stopped with {count} keys applied: {cause}")
            }
        }
    }
}

impl core::error::Error for Error {}

#[doc(hidden)]
impl From<OutOfMemory> for Error {
    fn from(OutOfMemory { bytes }: OutOfMemory) -> Self {
        Error::OutOfMemory { bytes }
    }
}

#[doc(hidden)]
impl From<Fault> for Error {
    fn from(Fault { slot, what }: Fault) -> Self {
        Error::Corrupt { what, slot: Some(slot) }
    }
}

/// The [`Error`] stays inside, and `downcast` gives it back.
#[cfg(feature = "std")]
impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        use std::io::ErrorKind;
        let kind = match error {
            Error::OutOfMemory { .. } => ErrorKind::OutOfMemory,
            Error::WrongLength { expected, found } if found < expected => ErrorKind::UnexpectedEof,
            Error::InvalidParameter { .. } => ErrorKind::InvalidInput,
            _ => ErrorKind::InvalidData,
        };
        std::io::Error::new(kind, error)
    }
}
