//! What a copy of an algorithm is compiled for: one back end, and one kind of remainder width.
//!
//! An algorithm is written once, with a parameter `on: impl Tuning`. [`tuned!`](crate::tuned)
//! compiles a copy for each tuning, and runs the one that suits a table. A tuning has no size, so
//! passing it costs nothing.
//!
//! Every copy is paid for in each user's build and binary. So only calls on keys get them all, and
//! what is rare lies in one function for each family of back ends, which all its callers share.
//!
//! What many programs never call (batches, validation, maps and lines) is `inline` in release builds.
//! Then only a crate that makes the call compiles its copies. In debug builds this crate does, so that
//! they are not compiled again with each test, and are optimised whenever dependencies are.

use crate::Geometry;
use crate::arch::Cpu;

/// What the compiler knows of the remainder width.
pub trait Width: Copy {
    /// Whether a remainder is known to be one byte.
    const BYTE: bool;

    /// Whether it is a [`Copied`].
    const COPIED: bool = false;
}

/// Remainders are bytes: no shifts, and vector comparisons.
#[derive(Clone, Copy, Debug)]
pub struct ByteWidth;

/// The width is known only at run time. It may be 8.
#[derive(Clone, Copy, Debug)]
pub struct AnyWidth;

impl Width for ByteWidth {
    const BYTE: bool = true;
}

impl Width for AnyWidth {
    const BYTE: bool = false;
}

/// A back end and a [`Width`]. It serves wherever a width alone is asked for.
pub trait Tuning: Width {
    /// The back end.
    type Cpu: Cpu;

    /// Whether remainders are bytes, and the back end compares many bytes in one step.
    const BYTE_VECTORS: bool = Self::BYTE && Self::Cpu::VECTOR;

    /// The back end, for its primitives.
    fn cpu(self) -> Self::Cpu;
}

/// The [`Tuning`] for back end `C` and width `W`.
#[derive(Clone, Copy, Debug)]
pub struct Tuned<C, W>(pub C, pub W);

impl<C: Cpu, W: Width> Width for Tuned<C, W> {
    const BYTE: bool = W::BYTE;
}

impl<C: Cpu, W: Width> Tuning for Tuned<C, W> {
    type Cpu = C;

    #[inline(always)]
    fn cpu(self) -> C {
        self.0
    }
}

/// A [`Tuning`] for work on a copy of a line, which should stay in registers. So it is read and written
/// in whole, aligned parts only. In memory, a load that spans two recent stores would stall.
#[derive(Clone, Copy, Debug)]
pub struct Copied<On>(pub On);

impl<On: Tuning> Width for Copied<On> {
    const BYTE: bool = On::BYTE;
    const COPIED: bool = true;
}

impl<On: Tuning> Tuning for Copied<On> {
    type Cpu = On::Cpu;

    #[inline(always)]
    fn cpu(self) -> On::Cpu {
        self.0.cpu()
    }
}

/// Evaluates the body with `on` bound to a table's [`Tuning`].
///
/// See [`dispatch!`](crate::arch::dispatch) for what the body may call.
#[macro_export]
macro_rules! tuned {
    ($table:expr, |$on:ident| $body:expr) => {
        $crate::arch::with_cpu!($table.token(), |cpu| $crate::by_width!(cpu, $table, |$on| $body))
    };
}

/// [`tuned!`](crate::tuned) for a pass over a whole table, which needs a copy only for each
/// [family](crate::arch::Family) of back ends.
#[macro_export]
macro_rules! tuned_pass {
    ($table:expr, |$on:ident| $body:expr) => {
        $crate::arch::with_family!($table.token(), |cpu| $crate::by_width!(cpu, $table, |$on| {
            $body
        }))
    };
}

/// [`tuned_pass!`](crate::tuned_pass) with one copy for all widths, for a pass that is rare or
/// gains little from knowing the width.
#[macro_export]
macro_rules! any_width_pass {
    ($table:expr, |$on:ident| $body:expr) => {
        $crate::arch::with_family!($table.token(), |cpu| {
            let $on = $crate::Tuned(cpu, $crate::AnyWidth);
            $crate::arch::enter!(cpu, $body)
        })
    };
}

/// The half of [`tuned!`](crate::tuned) that follows the choice of `cpu`.
#[macro_export]
macro_rules! by_width {
    ($cpu:ident, $table:expr, |$on:ident| $body:expr) => {
        if $crate::has_byte_copy($cpu, $table.geometry()) {
            let $on = $crate::Tuned($cpu, $crate::ByteWidth);
            $crate::arch::enter!($cpu, $body)
        } else {
            let $on = $crate::Tuned($cpu, $crate::AnyWidth);
            $crate::arch::enter!($cpu, $body)
        }
    };
}

/// Whether a table's remainders are bytes, and `cpu` has copies of the algorithms for those.
#[inline(always)]
pub fn has_byte_copy(cpu: impl Cpu, geometry: &Geometry) -> bool {
    !cpu.is_seldom_chosen() && geometry.remainder_bits() == 8
}

/// Evaluates a call with `on` bound again, to its back end's family. So back ends of one
/// family share the rare path that the call enters.
macro_rules! in_family {
    ($on:ident, $call:expr) => {{
        let cpu = $crate::arch::Cpu::family($on.cpu());
        if $crate::tuning::is_byte($on) && !$crate::arch::Cpu::is_seldom_chosen(cpu) {
            let $on = $crate::Tuned(cpu, $crate::ByteWidth);
            $call
        } else {
            let $on = $crate::Tuned(cpu, $crate::AnyWidth);
            $call
        }
    }};
}

pub(crate) use in_family;

#[inline(always)]
pub(crate) fn is_byte<W: Width>(_: W) -> bool {
    W::BYTE
}

/// Marks the branch that calls it as rarely taken.
#[cold]
#[inline(always)]
pub fn rarely() {}

/// [`Cpu::enter`] from code that has the back end's instructions already. Without this step between,
/// the compiler may inline the body, since it drops `inline(never)` from a function with target features.
#[cold]
#[inline(never)]
pub fn enter_apart<R>(cpu: impl Cpu, body: impl FnOnce() -> R) -> R {
    cpu.enter(body)
}

/// Evaluates a rarely needed body out of line, with the instructions of `cpu` enabled.
#[macro_export]
macro_rules! enter_rarely {
    ($cpu:expr, $body:expr) => {
        $crate::enter_apart(
            $cpu,
            #[inline(always)]
            move || $body,
        )
    };
}
