//! Transfers against memory, as tables and as a chart.

use crate::common::study::Store;
use crate::experiment::{ALL_ELEVEN, Case, Costs, Design, Mix, ONE, TWO};
use crate::table::{head, margin, row, transfers};
use plotters::prelude::*;
use std::error::Error;

const BUDGETS: [u32; 8] = [2, 5, 6, 8, 10, 16, 20, 32];
const STORES: [Store; 3] = [Store::Uniform, Store::Clusters(16), Store::TwoSizes];

/// The colours stay apart for the colour-blind.
const DESIGNS: [(&str, Design, RGBColor); 4] = [
    ("One length", ONE, RGBColor(230, 159, 0)),
    ("Eleven lengths", ALL_ELEVEN, RGBColor(86, 180, 233)),
    ("Two lengths", TWO, RGBColor(204, 121, 167)),
    ("RangeFilter", Design::Ordered, RGBColor(0, 0, 0)),
];

/// `RangeFilter` refuses a budget under 5 bits.
fn case(bits: u32, design: Design) -> Option<Case> {
    (design != Design::Ordered || bits >= 5).then_some((bits, Mix::Half, design))
}

fn published_margin(store: Store, bits: u32) -> Option<f64> {
    Some(match (store, bits) {
        (Store::Uniform, 10) => -0.172,
        (Store::Uniform, 32) | (Store::Clusters(16), 5) => 0.0,
        (Store::Clusters(16), 2) => -0.939,
        (Store::Clusters(16), 10) => 0.172,
        (Store::Clusters(16), 16..) => 0.13,
        _ => return None,
    })
}

/// Prints the tables, and returns the chart as SVG.
pub fn report(seeds: u64) -> Result<String, Box<dyn Error>> {
    let cases = BUDGETS.map(|bits| DESIGNS.map(|(_, design, _)| case(bits, design)));
    let cases: Vec<Case> = cases.into_iter().flatten().flatten().collect();
    let costs = STORES.map(|store| Costs::measure(store, seeds, &cases));
    for (&store, costs) in STORES.iter().zip(&costs) {
        let title = format!("Transfers a query above the oracle, half of each: {}", store.name());
        let names = DESIGNS.iter().map(|(name, ..)| *name);
        head(&title, "Bits a key", names.chain(["One less eleven (the study's)"]));
        for bits in BUDGETS {
            let cell = |(_, design, _)| case(bits, design).map(|case| transfers(costs.mean(case)));
            let margin = margin(costs.margin(bits, Mix::Half), published_margin(store, bits));
            row(bits, DESIGNS.map(cell).into_iter().map(Option::unwrap_or_default).chain([margin]));
        }
    }
    let mut svg = String::new();
    draw(&costs, &mut svg)?;
    Ok(svg)
}

fn draw(costs: &[Costs; 3], svg: &mut String) -> Result<(), Box<dyn Error>> {
    const FLOOR: f64 = 0.001;
    let page = SVGBackend::with_string(svg, (990, 380)).into_drawing_area();
    page.fill(&WHITE)?;
    for ((store, costs), panel) in STORES.iter().zip(costs).zip(page.split_evenly((1, 3))) {
        let mut chart = ChartBuilder::on(&panel)
            .caption(store.name(), ("sans-serif", 20))
            .margin(10)
            .x_label_area_size(40)
            .y_label_area_size(58)
            .build_cartesian_2d(0.0..32.0, (FLOOR..2.5).log_scale())?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .label_style(("sans-serif", 15))
            .x_desc("bits a key")
            .x_label_formatter(&|bits| format!("{bits}"))
            .y_desc("transfers a query above the oracle")
            .y_label_formatter(&|value| format!("{}", (value / FLOOR).round() * FLOOR))
            .draw()?;
        for (name, design, colour) in DESIGNS {
            let cases = BUDGETS.iter().filter_map(|&bits| case(bits, design));
            let points = cases.map(|case| (f64::from(case.0), costs.mean(case).max(FLOOR)));
            let style = colour.filled().stroke_width(2);
            chart
                .draw_series(LineSeries::new(points, style).point_size(3))?
                .label(name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style));
        }
        if *store == Store::TwoSizes {
            let mut legend = chart.configure_series_labels();
            legend.position(SeriesLabelPosition::UpperRight).background_style(WHITE);
            legend.label_font(("sans-serif", 15)).draw()?;
        }
    }
    Ok(page.present()?)
}
