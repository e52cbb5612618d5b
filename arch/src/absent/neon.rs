//! The `neon` module of targets without that back end.

pub type Neon = crate::absent::Absent;
