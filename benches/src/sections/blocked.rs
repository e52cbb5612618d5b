//! `BlockedRsqf` beside `Rsqf`. The sections of `membership` set it beside the peers too.

use super::{SMALL, default_backend, keys_at};
use crate::contenders::Batched;
use crate::profile::{Field, Profiles};
use crate::report::{Ratio::Speed, Report};
use rsqf::{Backend, BlockedRsqf, Rsqf};

/// The names of a type's two rows: one by one, and in batches.
pub(super) fn names(kind: &str, backend: Backend) -> [String; 2] {
    [format!("{kind} {backend}"), format!("{kind} {backend}, batch")]
}

/// Adds `BlockedRsqf::new(len, rate)` on each of the back ends.
pub(super) fn join(field: Field, backends: &[Backend], len: usize, rate: f64) -> Field {
    backends.iter().fold(field, |field, &backend| {
        let mut filter = BlockedRsqf::new(len, rate).unwrap();
        filter.set_backend(backend).unwrap();
        let [single, batch] = names("BlockedRsqf", backend);
        field.with(single, filter.clone()).with(batch, Batched(filter))
    })
}

/// A row for each operation, against `Rsqf` called in the same way.
pub(super) fn against_rsqf(all: &Profiles, backend: Backend, report: &mut Report) {
    let rows = names("BlockedRsqf", backend).into_iter().zip(names("Rsqf", backend));
    for ((ours, rival), way) in rows.zip(["Single", "Batch"]) {
        let [ours, rival] = [ours, rival].map(|name| {
            let profile = all.of(name);
            [profile.mixed, profile.insert, profile.remove, profile.drain]
        });
        let works = ["lookup, half present", "insert", "remove when full", "remove until empty"];
        for ((work, ours), rival) in works.into_iter().zip(ours).zip(rival) {
            if ours.is_finite() {
                report.versus(&format!("{way}: {work}"), ours, ("Rsqf", rival), Speed);
            }
        }
    }
}

pub(super) fn other_rates(large: u32, report: &mut Report) {
    let sizes = [keys_at(SMALL, 90), keys_at(large, 90)];
    let wide = sizes.into_iter().flat_map(|len| [(len, 0.001), (len, 0.0001)]);
    for (len, rate) in [(1_000_000, 0.01)].into_iter().chain(wide) {
        let (backend, rsqf) = (default_backend(), Rsqf::new(len, rate).unwrap());
        let [single, batch] = names("Rsqf", backend);
        let field = Field::default().with(single, rsqf.clone()).with(batch, Batched(rsqf));
        let all = join(field, &[backend], len, rate).measure(len);
        all.print(format_args!("new({len}, {rate}), full"), report);
        report.duels(format_args!("new({len}, {rate}): BlockedRsqf against Rsqf"));
        against_rsqf(&all, backend, report);
    }
}
