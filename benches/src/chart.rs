//! Line charts as SVG.

use plotters::prelude::*;

/// A colour-blind-safe palette, by Okabe and Ito.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(86, 180, 233),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(230, 159, 0),
    RGBColor(204, 121, 167),
    RGBColor(0, 0, 0),
];

pub struct Chart<'a> {
    pub title: &'a str,
    pub x: &'a str,
    pub y: &'a str,
    pub x_label: fn(&f64) -> String,
    pub lines: Vec<(String, Vec<(f64, f64)>)>,
}

impl Chart<'_> {
    pub fn add(&mut self, name: &str, point: (f64, f64)) {
        match self.lines.iter_mut().find(|line| line.0 == name) {
            Some(line) => line.1.push(point),
            None => self.lines.push((name.into(), vec![point])),
        }
    }

    pub fn svg(&self) -> String {
        let mut svg = String::new();
        self.draw(&mut svg).expect("drawing to a string cannot fail");
        svg
    }

    fn draw(&self, svg: &mut String) -> Result<(), Box<dyn std::error::Error>> {
        let points = || self.lines.iter().flat_map(|line| &line.1);
        let left = points().map(|point| point.0).fold(f64::INFINITY, f64::min);
        let right = points().map(|point| point.0).fold(left, f64::max);
        let top = points().map(|point| point.1).fold(0.0, f64::max);
        let area = SVGBackend::with_string(svg, (760, 440)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(self.title, ("sans-serif", 20))
            .margin(18)
            .x_label_area_size(46)
            .y_label_area_size(52)
            .build_cartesian_2d(left..right, 0.0..1.05 * top)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .label_style(("sans-serif", 15))
            .x_label_formatter(&self.x_label)
            .y_label_formatter(&|y| format!("{y:.0}"))
            .x_desc(self.x)
            .y_desc(self.y)
            .draw()?;
        for ((name, points), colour) in self.lines.iter().zip(COLOURS.iter().cycle()) {
            let style = colour.stroke_width(2);
            chart
                .draw_series(LineSeries::new(points.iter().copied(), style))?
                .label(name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperLeft)
            .label_font(("sans-serif", 15))
            .background_style(WHITE.mix(0.9))
            .draw()?;
        Ok(area.present()?)
    }
}
