//! rsqf-capi.
