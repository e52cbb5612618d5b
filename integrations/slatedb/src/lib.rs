//! rsqf-slatedb.
