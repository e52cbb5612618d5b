//! Empty ranges at and near the keys: `ShortRangeFilter`'s promise, and the chart of which filter to pick.

use crate::common::short::{KEYS, LIES, empty_ranges};
use crate::experiment::{each_seed, mean};
use crate::table::{head, percent, row};
use fastrand::Rng;
use plotters::prelude::*;
use rsqf_range::{PrefixFilter, RangeFilter, ShortRangeFilter};
use std::error::Error;
use std::ops::RangeInclusive;

const COUNT: usize = 1_000_000;
const RATE: f64 = 0.01;
/// The length of the chart's ranges.
const LEN: u64 = 32;
/// The chart's keys lie 2^24 apart on average.
const KEY_BITS: u32 = 44;
/// The colours stay apart for the colour-blind.
const FILTERS: [(&str, RGBColor); 3] = [
    ("RangeFilter", RGBColor(0, 0, 0)),
    ("ShortRangeFilter", RGBColor(230, 159, 0)),
    ("PrefixFilter", RGBColor(86, 180, 233)),
];

fn allowed(ranges: &[RangeInclusive<u64>], ask: impl Fn(RangeInclusive<u64>) -> bool) -> f64 {
    ranges.iter().filter(|&range| ask(range.clone())).count() as f64 / ranges.len() as f64
}

pub fn promise(seeds: u64) {
    let title = "Empty ranges that ShortRangeFilter wrongly allows, among a million keys at 1%";
    head(title, "Keys", ["Length", "After a key", "Before a key", "Anywhere", "Bits a key"]);
    for ((name, draw), len) in KEYS.into_iter().flat_map(|shape| [(shape, 32), (shape, 1024)]) {
        let runs = each_seed(seeds, |seed| {
            let mut rng = Rng::with_seed(seed);
            let keys = draw(COUNT, &mut rng);
            let builder = ShortRangeFilter::builder(COUNT, len, RATE).seed(seed);
            let filter = builder.build_from_keys(&keys).unwrap();
            let rates = LIES.map(|lie| {
                let ranges = empty_ranges(&keys, (lie, len), 200_000, &mut rng);
                allowed(&ranges, |range| filter.may_contain(range))
            });
            (rates, 8.0 * filter.memory_bytes() as f64 / COUNT as f64)
        });
        let rates =
            [0, 1, 2].map(|i| format!("{:.2}%", 100.0 * mean(runs.iter().map(|run| run.0[i]))));
        let bits = format!("{:.1}", mean(runs.iter().map(|run| run.1)));
        row(name, [len.to_string()].into_iter().chain(rates).chain([bits]));
    }
}

/// Prints the rate against the distance from the nearest key, and returns it as an SVG chart.
pub fn distances(seeds: u64) -> Result<String, Box<dyn Error>> {
    let distances: Vec<u64> = (0..=22).map(|bits| 1 << bits).collect();
    let runs = each_seed(seeds, |seed| {
        let mut rng = Rng::with_seed(seed);
        let mut keys: Vec<u64> = (0..COUNT).map(|_| rng.u64(..1 << KEY_BITS)).collect();
        keys.sort_unstable();
        let short = ShortRangeFilter::from_keys(&keys, LEN, RATE).unwrap();
        let bits = 8.0 * short.memory_bytes() as f64 / COUNT as f64;
        let ordered = RangeFilter::from_keys(&keys, bits).unwrap();
        let prefixes = PrefixFilter::builder(bits).key_bits(KEY_BITS);
        let prefixes = prefixes.lengths(&[KEY_BITS - LEN.ilog2()]).build(&keys).unwrap();
        let rates = |&distance: &u64| {
            let gaps = keys.windows(2).filter(|pair| pair[1] - pair[0] >= 2 * distance + LEN);
            let firsts = gaps.take(100_000).map(|pair| pair[0] + distance);
            let ranges: Vec<_> = firsts.map(|first| first..=first + LEN - 1).collect();
            [
                allowed(&ranges, |range| ordered.may_contain(range)),
                allowed(&ranges, |range| short.may_contain(range)),
                allowed(&ranges, |range| prefixes.may_contain(range)),
            ]
        };
        distances.iter().map(rates).collect::<Vec<_>>()
    });
    let title = "Empty ranges of 32 that are wrongly allowed, among a million uniform keys of 44 bits, \
                 in equal memory";
    head(title, "Distance from the nearest key", FILTERS.map(|(name, _)| format!("`{name}`")));
    let mut points = Vec::new();
    for (i, &distance) in distances.iter().enumerate() {
        let rates = [0, 1, 2].map(|filter| mean(runs.iter().map(|run| run[i][filter])));
        row(distance, rates.map(percent));
        points.push((distance, rates));
    }
    let mut svg = String::new();
    draw(&points, &mut svg)?;
    Ok(svg)
}

fn draw(points: &[(u64, [f64; 3])], svg: &mut String) -> Result<(), Box<dyn Error>> {
    const FLOOR: f64 = 0.01;
    let page = SVGBackend::with_string(svg, (760, 380)).into_drawing_area();
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&page)
        .margin(15)
        .x_label_area_size(45)
        .y_label_area_size(70)
        .build_cartesian_2d((1.0..5e6).log_scale(), (FLOOR..130.0).log_scale())?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .label_style(("sans-serif", 15))
        .x_desc("distance from the nearest key")
        .x_label_formatter(&|distance| format!("{distance:.0}"))
        .y_desc("empty ranges wrongly allowed")
        .y_label_formatter(&|rate| format!("{}%", (rate / FLOOR).round() * FLOOR))
        .draw()?;
    for (i, (name, colour)) in FILTERS.into_iter().enumerate() {
        let line = points.iter().map(|(at, rates)| (*at as f64, (100.0 * rates[i]).max(FLOOR)));
        let style = colour.filled().stroke_width(2);
        chart
            .draw_series(LineSeries::new(line, style).point_size(3))?
            .label(name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style));
    }
    let mut legend = chart.configure_series_labels();
    legend.position(SeriesLabelPosition::UpperRight).background_style(WHITE);
    legend.label_font(("sans-serif", 15)).draw()?;
    Ok(page.present()?)
}
