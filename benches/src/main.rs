//! Measures rsqf beside other filters, and prints Markdown.

use clap::{Parser, ValueEnum};
use rsqf_benches::pages;
use rsqf_benches::report::Report;
use rsqf_benches::sections::{Section, Settings, default_backend};
use std::fs;
use std::path::Path;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

/// Measures rsqf beside other filters. Run it with nothing else running.
#[derive(Parser)]
struct Arguments {
    /// The sections to run [default: all]
    sections: Vec<Section>,
    #[command(flatten)]
    settings: Settings,
    /// Also write the tables and charts to benches/results/, and timings to CPU/ within it
    #[arg(long)]
    save: bool,
    /// The CPU's name, where a virtual machine reports a vague one
    #[arg(long)]
    cpu: Option<String>,
}

fn main() -> std::io::Result<()> {
    let Arguments { sections, settings, save, cpu } = Arguments::parse();
    pages::restart_on_huge_pages()?;
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let cpu = cpu.unwrap_or_else(|| system.cpus()[0].brand().trim().into());
    let words: Vec<_> =
        cpu.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty()).collect();
    let results = Path::new(env!("CARGO_MANIFEST_DIR")).join("results");
    let for_this_cpu = results.join(words.join("-").to_lowercase());

    for section in if sections.is_empty() { Section::value_variants() } else { &sections } {
        let name = section.to_possible_value().expect("no section is hidden");
        let mut report = Report::default();
        report.line(format_args!("# {}\n", name.get_help().expect("each has a comment")));
        let folder = if section.is_timed() {
            let (cores, backend) = (system.cpus().len(), default_backend());
            report.line(format_args!(
                "{cpu}, {cores} cores, default back end {backend}. Times are nanoseconds a key."
            ));
            report.line(pages::in_force());
            &for_this_cpu
        } else {
            report.line("The keys are seeded, and the figures are the same on every 64-bit CPU.");
            &results
        };
        section.run(&settings, &mut report);
        if save {
            fs::create_dir_all(folder)?;
            fs::write(folder.join(name.get_name()).with_extension("md"), report.text)?;
            report.charts.iter().try_for_each(|(name, svg)| fs::write(folder.join(name), svg))?;
        }
        println!();
    }
    Ok(())
}
