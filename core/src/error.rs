//! What can go wrong.

use crate::Backend;
use crate::sizing::MAX_RATE;
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use rsqf_kernel::{Fault, OutOfMemory};

pub type Result<T, E = Error> = core::result::Result<T, E>;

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
    },
    /// One key has too many copies, or in a map too many values.
    #[non_exhaustive]
    TooManyCopies {
        /// The most that a key may have.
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
    /// The filter would pass its promised false-positive rate.
    #[non_exhaustive]
    RateTooHigh {
        /// The keys that it would have room for.
        keys: usize,
        /// The length of its fingerprints: in a scalable filter, the shortest.
        fingerprint_bits: u32,
        /// The rate that it would have to promise. `set_rate` and `merge_within` take up to 25%.
        rate: f64,
        /// The rate that it promises.
        limit: f64,
    },
    /// A `difference` would take away what the filter does not have.
    #[non_exhaustive]
    NotASubset,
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
    /// A file holds another kind of filter, or a set was given where copies are needed.
    #[non_exhaustive]
    WrongKind {
        /// The kind that was wanted. A set or a view goes by the name of its plain filter.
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

pub fn invalid(name: &'static str, value: impl fmt::Debug, expected: impl fmt::Display) -> Error {
    #[cold]
    fn worded(name: &'static str, value: fmt::Arguments<'_>, expected: &dyn fmt::Display) -> Error {
        match (try_format(&value), try_format(expected)) {
            (Ok(value), Ok(expected)) => Error::InvalidParameter { name, value, expected },
            (Err(error), _) | (_, Err(error)) => error.into(),
        }
    }
    worded(name, format_args!("{value:?}"), &expected)
}

/// `format!`, which would abort if memory ran out.
fn try_format(text: &dyn fmt::Display) -> Result<String, OutOfMemory> {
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

pub fn count_overflow(count: u128) -> Error {
    Error::CountOverflow { count }
}

#[inline]
pub fn corrupt(what: &'static str) -> Error {
    Error::Corrupt { what, slot: None }
}

#[inline]
pub fn unsupported(name: &'static str, value: u64) -> Error {
    Error::UnsupportedFormat { name, value }
}

/// Fails with `what` unless an invariant holds.
#[inline]
pub fn require(holds: bool, what: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(corrupt(what)) }
}

/// `value` rounded up to three digits, so that a limit which a message gives is accepted as it stands.
pub fn rounded_up(value: f64) -> f64 {
    let mut unit = 1.0;
    while value > 0.0 && value * unit < 100.0 && unit < 1e22 {
        unit *= 10.0;
    }
    let digits = (value * unit) as u64 as f64;
    if digits / unit >= value { digits / unit } else { (digits + 1.0) / unit }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const RESTORE: &str = "restore or rebuild it";
        match self {
            Error::InvalidParameter { name, value, expected } => {
                write!(f, "{name} is {value}, but must be {expected}")
            }
            Error::Full { capacity } => write!(
                f,
                "no room: the filter's capacity is {capacity} keys; build it for more, or with grow_to. \
                 If it has set_max_capacity, that lets it grow, perhaps at a higher rate from set_rate"
            ),
            Error::TooManyCopies { limit } => write!(
                f,
                "one key has over {limit} copies, or in a map values; for keys that repeat use a set, \
                 such as RsqfSet, or Cqf to count them"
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
            Error::RateTooHigh { keys, fingerprint_bits, rate, limit } => {
                let rate = rounded_up(*rate);
                write!(
                    f,
                    "room for {keys} keys with {fingerprint_bits}-bit fingerprints needs a \
                     false-positive rate of {rate}, which is above the {limit} asked for; "
                )?;
                match rate <= MAX_RATE {
                    true => write!(f, "to accept that, call set_rate({rate}) on an owned filter. "),
                    false => write!(f, "set_rate accepts at most {MAX_RATE}. "),
                }?;
                write!(
                    f,
                    "To keep a rate, size each part for all the keys, with empty_like or one grow_to"
                )
            }
            Error::NotASubset => write!(
                f,
                "the other filter has keys or copies that this one lacks, and taking those away would \
                 lose other keys; look keys up in both filters instead"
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
            Error::WrongKind { found, .. } => write!(
                f,
                "the wrong kind of filter; open it with {found} or its view, or merge it into one"
            ),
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
