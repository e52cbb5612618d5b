//! Each family of [`Call`](super::Call)s, on a filter `$f` of any type that has it, plain or shared.
//!
//! A macro returns from its caller if the call is one of its own. `$open` makes an operand of a file.

macro_rules! reply {
    ($outcome:expr) => {
        return $outcome.map(Reply::from)
    };
}

macro_rules! inserts {
    ($f:ident, $call:ident, $open:expr) => {
        match *$call {
            Call::Add(hash, _) => reply!($f.insert(uniform(hash))),
            Call::AddAll(entries, Way::Keys) => {
                reply!($f.insert_many(&each(&hashes(entries), Hashed)))
            }
            Call::AddAll(entries, Way::Stream) => reply!($f.try_extend(uniforms(&hashes(entries)))),
            Call::AddAll(entries, _) => reply!($f.insert_many(uniforms(&hashes(entries)))),
            _ => {}
        }
    };
}

macro_rules! marks {
    ($f:ident, $call:ident, $open:expr) => {
        if let Call::AddAll(entries, Way::Other) = *$call {
            let mut new = vec![true; entries.len()];
            let count = $f.insert_and_mark(uniforms(&hashes(entries)), &mut new)?;
            assert_eq!(count, new.iter().filter(|&&new| new).count());
            return Ok(Reply::Marks(new));
        }
    };
}

macro_rules! removes {
    ($f:ident, $call:ident, $open:expr) => {
        match *$call {
            Call::Remove(hash, _) => reply!(Ok($f.remove(uniform(hash)))),
            Call::RemoveAll(hashes, Via::Hashes) => reply!(Ok($f.remove_many(uniforms(hashes)))),
            Call::RemoveAll(hashes, Via::Keys) => reply!(Ok($f.remove_many(&each(hashes, Hashed)))),
            _ => {}
        }
    };
}

macro_rules! retains {
    ($f:ident, $call:ident, $open:expr) => {
        if let Call::Recount(rule) = *$call {
            let mut new = rule.counter();
            reply!($f.retain(|key| new(key.to_bits(), 1) > 0));
        }
    };
}

macro_rules! pairs {
    ($f:ident, $call:ident, $open:expr) => {
        let values = 1 << $f.value_bits();
        let pair = |hash| (uniform(hash), hash % values);
        match *$call {
            Call::Add(hash, _) => reply!($f.insert(uniform(hash), hash % values)),
            Call::AddAll(entries, Way::Stream) => {
                reply!($f.try_extend(each(&hashes(entries), pair)))
            }
            Call::AddAll(entries, _) => reply!($f.insert_many(&each(&hashes(entries), pair))),
            Call::Set(hash, new) => reply!($f.replace(uniform(hash), hash % values, new)),
            Call::Remove(hash, _) => reply!(Ok($f.remove(uniform(hash), hash % values))),
            Call::RemoveAll(hashes, _) => reply!(Ok($f.remove_many(&each(hashes, pair)))),
            Call::Recount(Rule::Times(factor)) => {
                reply!($f.map_values(|old| Some(relabel(old, factor) % values)))
            }
            Call::Recount(rule) => {
                let mut new = rule.counter();
                reply!($f.retain(|key, value| new(key.to_bits() | value, 1) > 0))
            }
            _ => {}
        }
    };
}

/// `$key` and `$other_key` give a key of a hash, and `$hash` goes back from what the filter lists.
macro_rules! counts_by {
    ($f:ident, $call:ident, $key:expr, $other_key:expr, $hash:expr) => {
        match *$call {
            Call::Add(hash, n) => reply!($f.add($key(hash), n)),
            Call::AddAll(entries, Way::Hashes) => {
                reply!($f.add_many(&each(&hashes(entries), $key)))
            }
            Call::AddAll(entries, Way::Keys) => {
                reply!($f.add_many(&each(&hashes(entries), $other_key)))
            }
            Call::AddAll(entries, Way::Stream) => {
                reply!($f.try_extend(each(&hashes(entries), $key)))
            }
            Call::AddAll(entries, Way::Other) => {
                reply!(
                    $f.add_counts(&Vec::from_iter(
                        entries.iter().map(|&(hash, n)| ($key(hash), n))
                    ))
                )
            }
            Call::Remove(hash, n) => reply!(Ok($f.remove($key(hash), n))),
            Call::RemoveAll(hashes, _) => reply!(Ok($f.remove_many(&each(hashes, $key)))),
            Call::Recount(rule) => {
                let mut new = rule.counter();
                reply!($f.map_counts(|key, count| new($hash(key), count)))
            }
            _ => {}
        }
    };
}

macro_rules! counts {
    ($f:ident, $call:ident, $open:expr) => {
        counts_by!($f, $call, uniform, Hashed, Fingerprint::to_bits)
    };
}

macro_rules! exact {
    ($f:ident, $call:ident, $open:expr) => {
        let mixer = mixer!($f);
        let (key, hash) = (|hash| mixer.key(hash), |key| mixer.hash(key));
        counts_by!($f, $call, key, key, hash);
        match *$call {
            Call::Set(hash, n) => reply!($f.set(key(hash), n)),
            Call::UnionWith(other) => reply!($f.union_with([$open(other.file)?])),
            _ => {}
        }
    };
}

macro_rules! sizes {
    ($f:ident, $call:ident, $open:expr) => {
        match *$call {
            Call::Resize(capacity) => reply!($f.resize(capacity)),
            Call::SetMax(capacity) => reply!($f.set_max_capacity(capacity)),
            _ => {}
        }
    };
}

macro_rules! rates {
    ($f:ident, $call:ident, $open:expr) => {
        match *$call {
            Call::SetRate(rate) => reply!($f.set_rate(rate)),
            Call::MergeWithin(other, rate) => reply!($f.merge_within($open(other.file)?, rate)),
            _ => {}
        }
    };
}

macro_rules! cuts {
    ($f:ident, $call:ident, $open:expr) => {
        if let Call::ShrinkToRate(rate) = *$call {
            reply!($f.shrink_to_rate(rate));
        }
    };
}

/// The merges of a scalable filter with one that is not.
macro_rules! plain_merges {
    ($f:ident, $call:ident, $open:expr) => {
        match *$call {
            Call::Merge(other, _) if other.reference.ladder.is_some() => {}
            Call::Merge(other, 1) => reply!($f.merge_rsqf(members(other.file)?)),
            Call::Merge(other, times) => {
                reply!($f.merge_all_rsqf(vec![&members(other.file)?; times]))
            }
            _ => {}
        }
    };
}

macro_rules! clears {
    ($f:ident, $call:ident, $open:expr) => {
        if let Call::Clear = *$call {
            reply!(Ok($f.clear()));
        }
    };
}

macro_rules! common {
    ($f:ident, $call:ident, $open:expr) => {
        clears!($f, $call, $open);
        match *$call {
            Call::Reserve(more) => reply!($f.reserve(more)),
            Call::Shrink => reply!($f.shrink_to_fit()),
            Call::Merge(other, 1) => reply!($f.merge($open(other.file)?)),
            Call::Merge(other, times) => reply!($f.merge_all(vec![&$open(other.file)?; times])),
            _ => {}
        }
    };
}

pub(super) use {
    clears, common, counts, counts_by, cuts, exact, inserts, marks, pairs, plain_merges, rates,
    removes, reply, retains, sizes,
};
