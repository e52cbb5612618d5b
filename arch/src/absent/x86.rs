//! The `x86` module of targets without those back ends.

use crate::absent::Absent;

pub const BUILT: bool = false;

pub type Popcnt = Absent;
pub type Avx2<const PDEP: bool> = Absent;
pub type Avx512 = Absent;

/// There is no back end with PDEP to avoid, so the CPU is not asked.
pub fn pdep_is_slow() -> bool {
    false
}
