//! What stands in for a back end that is not built for the target.

use crate::{Bound, Cpu, Lookup, Portable};
use core::convert::Infallible;

/// A back end with no values. Detection never finds it, and no code is generated for it.
#[derive(Clone, Copy, Debug)]
pub struct Absent(Infallible);

impl Absent {
    pub(crate) fn detect() -> Option<Self> {
        None
    }

    #[allow(dead_code, reason = "only targets without the x86-64 back ends call it")]
    pub(crate) fn without_pdep(self) -> Self {
        self
    }
}

impl Cpu for Absent {
    const STRIDE: usize = Portable::STRIDE;
    const VECTOR: bool = false;

    #[inline(always)]
    fn enter<R>(self, _: impl FnOnce() -> R) -> R {
        match self.0 {}
    }

    fn bind<Q: Lookup, const BYTES: bool>(self) -> Bound<Q> {
        match self.0 {}
    }

    fn select_bit(self, _: u64, _: u32) -> u64 {
        match self.0 {}
    }

    fn equal_bytes(self, _: &[u8], _: u8) -> u64 {
        match self.0 {}
    }

    fn lesser_bytes(self, _: &[u8], _: u8) -> u64 {
        match self.0 {}
    }

    fn balanced_stride(self, _: u64, _: u64, _: u32) -> u64 {
        match self.0 {}
    }

    fn insert_bits(self, _: &mut [u8], _: u32, _: u32, _: u32, _: u64) {
        match self.0 {}
    }

    fn remove_bits(self, _: &mut [u8], _: u32, _: u32, _: u32, _: u64) {
        match self.0 {}
    }
}
