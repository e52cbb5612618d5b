//! CPU detection, and safe wrappers over instructions and memory advice.
//!
//! **Internal to [rsqf](https://docs.rs/rsqf).** Any release may change anything here.
//!
//! A back end is a zero-sized token that implements [`Cpu`]. Only detection creates one, so holding
//! it proves that its instructions exist. Algorithms are written once, generic over the token, and
//! [`dispatch!`] compiles a copy for each back end.
#![no_std]

extern crate alloc;

mod absent;
#[cfg(target_has_atomic = "64")]
mod atomic;
mod bound;
mod boxed;
mod cpu;
mod detect;
#[cfg(feature = "failing-allocator")]
pub mod failing;
mod hash;
mod memory;
mod portable;
mod words;

// These two conditions alone say which back ends a target has. Where one fails, a file of
// stand-ins takes the module's place, so nothing else needs a `cfg`.
//
// The x86-64 back ends need vector registers, which soft-float targets lack, and CPUID, which Miri
// and SGX forbid. The systems left out are those on which `cpufeatures` does not ask the CPU.
#[cfg_attr(
    not(all(
        target_arch = "x86_64",
        target_feature = "sse2",
        not(any(miri, target_env = "sgx", target_os = "none", target_os = "uefi"))
    )),
    path = "absent/x86.rs"
)]
mod x86;

#[cfg_attr(
    not(all(
        target_arch = "aarch64",
        target_endian = "little",
        target_feature = "neon",
        not(any(miri, target_abi = "softfloat"))
    )),
    path = "absent/neon.rs"
)]
mod neon;

#[cfg(target_has_atomic = "64")]
pub use atomic::{AtomicLine, AtomicLines};
pub use bound::{Bound, Lookup};
pub use boxed::try_box;
pub use cpu::{Cpu, LOOKUP_WINDOW, Line, MAX_STRIDE, low_bits};
pub use detect::{Family, Isa, Token};
pub use hash::{KeyHash, bits_of};
pub use memory::{OutOfMemory, Plane, Reuse, advise_spare, line_at, line_at_mut, prefetch};
pub use portable::{BITS_BELOW, Portable};
pub use words::Words;

/// Evaluates the body with `cpu` bound to the back end in a [`Token`], and its instructions enabled.
///
/// The body is a `move` closure. Whatever it calls with `cpu` must be `#[inline(always)]`, or it is
/// compiled without those instructions: still correct, but slow.
#[macro_export]
macro_rules! dispatch {
    ($token:expr, |$cpu:ident| $body:expr) => {
        $crate::with_cpu!($token, |$cpu| $crate::enter!($cpu, $body))
    };
}

/// Evaluates the body in place, with `cpu` bound to the back end in a [`Token`].
#[macro_export]
macro_rules! with_cpu {
    ($token:expr, |$cpu:ident| $body:expr) => {
        match $token {
            $crate::Token::Portable($cpu) => $body,
            $crate::Token::Popcnt($cpu) => $body,
            $crate::Token::Avx2($cpu) => $body,
            $crate::Token::Avx2Bmi2($cpu) => $body,
            $crate::Token::Avx512($cpu) => $body,
            $crate::Token::Neon($cpu) => $body,
        }
    };
}

/// [`with_cpu!`] for the back end's [`Family`], which makes fewer copies of the body.
#[macro_export]
macro_rules! with_family {
    ($token:expr, |$cpu:ident| $body:expr) => {
        match $token.family() {
            $crate::Family::Portable($cpu) => $body,
            $crate::Family::Avx2($cpu) => $body,
            $crate::Family::Avx512($cpu) => $body,
            $crate::Family::Neon($cpu) => $body,
        }
    };
}

/// Evaluates the body in a function of its own, with the instructions of `cpu` enabled.
///
/// A fast path uses this to keep a rare path's code and registers out of its way.
#[macro_export]
macro_rules! enter {
    ($cpu:expr, $body:expr) => {
        $crate::Cpu::enter(
            $cpu,
            #[inline(always)]
            move || $body,
        )
    };
}
