//! Reading the fields of a stored filter. docs/range-format.md specifies them.

use crate::Error;
use rsqf_core::error::corrupt;

/// Fails with `what` unless the invariant holds.
pub fn require(holds: bool, what: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(corrupt(what)) }
}

/// The bytes that are still to be read.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn bytes(&mut self, len: u64) -> Result<&'a [u8], Error> {
        let taken = usize::try_from(len).ok().and_then(|len| self.0.split_off(..len));
        taken.ok_or_else(|| corrupt("a part claims more bytes than the body has"))
    }

    /// A little-endian number of up to 8 bytes.
    pub fn number(&mut self, len: u64) -> Result<u64, Error> {
        Ok(rsqf_core::file::number(self.bytes(len)?))
    }

    /// Bytes that follow their length, which takes 4.
    pub fn part(&mut self) -> Result<&'a [u8], Error> {
        let len = self.number(4)?;
        self.bytes(len)
    }

    pub fn finish(self) -> Result<(), Error> {
        require(self.0.is_empty(), "the body is longer than its parts")
    }
}

/// `to_bytes` and `Clone`, from their fallible twins.
macro_rules! infallible_twins {
    ($filter:ident) => {
        impl $filter {
            /// The filter in the project's file format, which every later release opens.
            ///
            /// # Panics
            ///
            /// If memory runs out; [`Self::try_to_bytes`] returns that as an error.
            pub fn to_bytes(&self) -> alloc::vec::Vec<u8> {
                self.try_to_bytes().unwrap_or_else(|error| panic!("{error}"))
            }
        }

        impl Clone for $filter {
            fn clone(&self) -> Self {
                self.try_clone().unwrap_or_else(|error| panic!("{error}"))
            }
        }
    };
}

pub(crate) use infallible_twins;
