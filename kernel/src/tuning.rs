//! What a copy of an algorithm is compiled for: one back end, and one kind of remainder width.
//!
//! An algorithm is written once, with a parameter `on: impl Tuning`. [`tuned!`](crate::tuned)
//! compiles a copy for each tuning, and runs the one that suits a table. A tuning has no size, so
//! passing it costs nothing.

use crate::arch::Cpu;

/// What the compiler knows of the remainder width.
pub trait Width: Copy {
    /// Whether a remainder is known to be one byte.
    const BYTE: bool;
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

/// Evaluates the body with `on` bound to a table's [`Tuning`].
///
/// See [`dispatch!`](crate::arch::dispatch) for what the body may call.
#[macro_export]
macro_rules! tuned {
    ($table:expr, |$on:ident| $body:expr) => {
        if $table.geometry().remainder_bits() == 8 {
            $crate::arch::dispatch!($table.token(), |cpu| {
                let $on = $crate::Tuned(cpu, $crate::ByteWidth);
                $body
            })
        } else {
            $crate::arch::dispatch!($table.token(), |cpu| {
                let $on = $crate::Tuned(cpu, $crate::AnyWidth);
                $body
            })
        }
    };
}

/// Marks the branch that calls it as rarely taken.
#[cold]
#[inline(always)]
pub fn rarely() {}

/// Evaluates a rarely needed body out of line, with the instructions of `cpu` enabled.
#[macro_export]
macro_rules! enter_rarely {
    ($cpu:expr, $body:expr) => {{
        $crate::rarely();
        $crate::arch::enter!($cpu, $body)
    }};
}
