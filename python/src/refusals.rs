//! What a `set` or a `collections.Counter` leads people to try, and a filter cannot do.

pub const NO_KEYS: &str = "it keeps only fingerprints, and cannot give its keys back; keep the keys \
                           of interest yourself, and ask about those";
pub const NO_DIFFERENCE: &str = "keys may share a fingerprint, so taking one filter from another would \
                                 lose keys; ask both, as in f.contains(keys) & ~g.contains(keys)";

/// Gives a class methods and operators that only say why it lacks them. `__getattr__` could do that
/// too, but would slow every call.
macro_rules! refuse {
    ($class:ident: $($reason:expr => $($method:ident)* $([$($operator:ident $sign:literal)*])?;)*) => {
        #[pymethods]
        impl $class {$(
            $(
                /// Always raise TypeError, which says why and what to do instead.
                #[pyo3(signature = (*_args, **_kwargs))]
                fn $method(
                    &self,
                    _args: &Bound<'_, pyo3::types::PyTuple>,
                    _kwargs: Option<&Bound<'_, pyo3::types::PyDict>>,
                ) -> PyResult<()> {
                    Err($crate::refusals::lacks(stringify!($class), stringify!($method), $reason))
                }
            )*
            $($(
                fn $operator(&self, _other: &Bound<'_, PyAny>) -> PyResult<()> {
                    Err($crate::refusals::lacks(stringify!($class), $sign, $reason))
                }
            )*)?
        )*}
    };
}

#[cold]
pub fn lacks(class: &str, name: &str, reason: &str) -> pyo3::PyErr {
    pyo3::exceptions::PyTypeError::new_err(format!("a {class} has no {name}: {reason}"))
}

pub(crate) use refuse;
