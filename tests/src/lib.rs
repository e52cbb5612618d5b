//! rsqf-tests.
