//! rsqf-range.
