//! Status codes, the message of a thread's last failure, and the guard around every call.

use rsqf::Error;
use std::any::Any;
use std::cell::Cell;
use std::ffi::c_char;
use std::fmt::Display;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How a call ended. The numbers never change. Later releases may add more, so take any unknown
/// one for a failure.
#[repr(i32)]
#[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "they are C's names")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Success.
    OK = 0,
    /// A pointer is null.
    NULL_POINTER = 1,
    /// An argument is out of range, or two arguments overlap.
    INVALID_ARGUMENT = 2,
    /// An allocation failed.
    OUT_OF_MEMORY = 3,
    /// There is no room for more keys.
    FULL = 4,
    /// One key was inserted too many times, or given too many values.
    TOO_MANY_COPIES = 5,
    /// A count would pass `UINT64_MAX`.
    COUNT_OVERFLOW = 6,
    /// Filters cannot be combined, since their settings differ, or a difference would lose keys.
    INCOMPATIBLE = 7,
    /// The false-positive rate would pass the one that the filter promises.
    RATE_TOO_HIGH = 8,
    /// A view cannot be changed.
    READ_ONLY = 9,
    /// The buffer is shorter than the stored filter.
    BUFFER_TOO_SMALL = 10,
    /// The bytes do not start as a stored filter does.
    NOT_A_FILTER = 11,
    /// The bytes use a format that this release does not know.
    UNSUPPORTED_FORMAT = 12,
    /// The bytes hold another kind of filter, or the call is only for a set, or not for one.
    WRONG_KIND = 13,
    /// The stored filter is cut short, or other bytes follow it.
    WRONG_LENGTH = 14,
    /// The stored filter fails its checksum, or an invariant is broken.
    CORRUPT = 15,
    /// A bug in this library. A filter that the call was changing should only be freed.
    INTERNAL_ERROR = 16,
}

/// A failure whose message has been recorded.
pub struct Failure(Status);

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

/// cbindgen:ignore
const MESSAGE_LEN: usize = 512;

thread_local! {
    // No heap and no destructor, so it works when memory is out and while a thread exits.
    static MESSAGE: Cell<[u8; MESSAGE_LEN]> = const { Cell::new([0; MESSAGE_LEN]) };
}

/// `text` as a C string, cut short if need be.
pub fn c_string<const LEN: usize>(text: impl Display) -> [u8; LEN] {
    let mut bytes = [0; LEN];
    let _ = write!(&mut bytes[..LEN - 1], "{text}");
    bytes
}

impl Status {
    /// Records `message` as this thread's last.
    #[cold]
    pub fn because(self, message: impl Display) -> Failure {
        MESSAGE.set(c_string(message));
        Failure(self)
    }
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        let status = match error {
            Error::InvalidParameter { .. } => Status::INVALID_ARGUMENT,
            Error::OutOfMemory { .. } => Status::OUT_OF_MEMORY,
            Error::Full { .. } => Status::FULL,
            Error::TooManyCopies { .. } => Status::TOO_MANY_COPIES,
            Error::CountOverflow { .. } => Status::COUNT_OVERFLOW,
            Error::DifferentSeeds { .. }
            | Error::Incompatible { .. }
            | Error::NotASubset { .. } => Status::INCOMPATIBLE,
            Error::RateTooHigh { .. } => Status::RATE_TOO_HIGH,
            Error::NotAFilter { .. } => Status::NOT_A_FILTER,
            Error::UnsupportedFormat { .. } => Status::UNSUPPORTED_FORMAT,
            Error::WrongKind { .. } => Status::WRONG_KIND,
            Error::WrongLength { .. } => Status::WRONG_LENGTH,
            Error::ChecksumMismatch { .. } | Error::Corrupt { .. } => Status::CORRUPT,
            // The rest come from calls that C does not have.
            _ => Status::INTERNAL_ERROR,
        };
        status.because(error)
    }
}

/// Runs the body of a call, so that neither an error nor a panic goes further.
#[inline]
pub fn guard(body: impl FnOnce() -> Result) -> Status {
    match catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| Err(panicked(&*panic))) {
        Ok(()) => Status::OK,
        Err(Failure(status)) => status,
    }
}

#[cold]
fn panicked(payload: &dyn Any) -> Failure {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let cause = formatted.or(payload.downcast_ref().copied()).unwrap_or("a panic");
    Status::INTERNAL_ERROR.because(format_args!("a bug in rsqf, please report it: {cause}"))
}

/// The message of this thread's last failure: its cause, the numbers and the way out.
///
/// It is never null, and is empty before the first failure. The next failure on this thread
/// overwrites it, and it lasts as long as the thread.
#[unsafe(no_mangle)]
pub extern "C" fn rsqf_last_error() -> *const c_char {
    MESSAGE.with(|message| message.as_ptr().cast())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::ffi::CStr;

    fn message() -> String {
        CStr::from_bytes_until_nul(&MESSAGE.get()).unwrap().to_str().unwrap().into()
    }

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(guard(|| panic!("plain")), Status::INTERNAL_ERROR);
        assert!(message().ends_with("plain"));
        let slot = std::hint::black_box(7);
        assert_eq!(guard(|| panic!("slot {slot}")), Status::INTERNAL_ERROR);
        assert!(message().ends_with("slot 7"));
    }

    #[test]
    fn a_long_message_is_cut_and_still_ends() {
        Status::FULL.because("x".repeat(2 * MESSAGE_LEN));
        assert_eq!(message(), "x".repeat(MESSAGE_LEN - 1));
    }

    #[test]
    fn each_thread_keeps_its_own_message() {
        Status::FULL.because("here");
        let other = std::thread::spawn(|| {
            assert_eq!(message(), "");
            Status::CORRUPT.because("there");
        });
        other.join().unwrap();
        assert_eq!(guard(|| Ok(())), Status::OK);
        assert_eq!(message(), "here");
    }
}
