//! Time against load and size, with charts.

use super::data::as_qfilter;
use super::{SMALL, keys_at};
use crate::chart::Chart;
use crate::contenders::{Autoscale, Batched, Contender, qfilter_with};
use crate::keys::{self, many};
use crate::profile::Field;
use crate::report::{Report, nanos};
use rsqf::{BlockedRsqf, Rsqf};

const TIME: &str = "nanoseconds a key";

pub(super) fn run(largest: u32, report: &mut Report) {
    by_load(report);
    by_size(largest, report);
}

/// Prints the chart's lines as columns, and keeps its picture.
fn publish(chart: Chart<'_>, file: &'static str, report: &mut Report) {
    let names = chart.lines.iter().map(|line| line.0.as_str());
    report.table(chart.title, &[chart.x].into_iter().chain(names).collect::<Vec<_>>());
    for (i, (x, _)) in chart.lines[0].1.iter().enumerate() {
        let cells = chart.lines.iter().map(|line| nanos(line.1[i].1));
        report.row(&[(chart.x_label)(x)].into_iter().chain(cells).collect::<Vec<_>>());
    }
    report.show(&chart, file);
}

fn by_load(report: &mut Report) {
    let chart =
        |title| Chart { title, x: "load", y: TIME, x_label: |x| format!("{x:.0}%"), lines: vec![] };
    let mut lookup = chart("Lookup of absent keys against load, 2^19 slots");
    let mut change = chart("Insert and remove at each load, 2^19 slots");
    for load in [10, 20, 30, 40, 50, 60, 70, 80, 85, 90, 95] {
        let rsqf = || Rsqf::with_slots(1 << SMALL, 8).unwrap();
        let field = Field::default().with("Rsqf", rsqf()).with("Rsqf, batch", Batched(rsqf()));
        // It is full where the others are at 95%.
        let blocked = BlockedRsqf::from_rsqf(rsqf()).unwrap();
        let field =
            field.with("BlockedRsqf", blocked.clone()).with("BlockedRsqf, batch", Batched(blocked));
        let profiles = field.with("qfilter", qfilter_with(SMALL, 8)).measure(keys_at(SMALL, load));
        for (name, profile) in &profiles.0 {
            lookup.add(name, (load as f64, profile.absent));
        }
        for name in ["Rsqf", "BlockedRsqf", "qfilter"] {
            change.add(&format!("{name} insert"), (load as f64, profiles.of(name).reinsert));
            change.add(&format!("{name} remove"), (load as f64, profiles.of(name).remove));
        }
    }
    publish(lookup, "load-lookup.svg", report);
    publish(change, "load-change.svg", report);
}

fn by_size(largest: u32, report: &mut Report) {
    let title = "Lookup of absent keys against size, 90% load";
    let mut chart =
        Chart { title, x: "slots", y: TIME, x_label: |x| format!("2^{x}"), lines: vec![] };
    for log in (14..=largest).step_by(2) {
        let (len, mut rsqf) = (keys_at(log, 90), Rsqf::with_slots(1 << log, 8).unwrap());
        let mut bloom = sbbf_rs_safe::Filter::new(8, rsqf.memory_bytes());
        let (mut blocked, mut cuckoo) =
            (BlockedRsqf::new(len, 0.0036).unwrap(), Autoscale::new(len, 0.0036));
        for chunk in keys::in_chunks(len) {
            blocked.insert_many(many(&chunk)).unwrap();
            cuckoo.insert(&chunk);
            rsqf.insert_many(many(&chunk)).unwrap();
            bloom.insert(&chunk);
        }
        let qfilter = as_qfilter(&rsqf, log);
        let field = Field::default().with("Rsqf", rsqf.clone()).with("Rsqf, batch", Batched(rsqf));
        let field =
            field.with("BlockedRsqf", blocked.clone()).with("BlockedRsqf, batch", Batched(blocked));
        let field = field.with("qfilter", qfilter).with("sbbf-rs-safe (Bloom)", bloom);
        let field = field.with("autoscale_cuckoo_filter", cuckoo);
        for (name, profile) in field.measure_filled(len).0 {
            chart.add(&name, (log.into(), profile.absent));
        }
    }
    publish(chart, "size.svg", report);
}
