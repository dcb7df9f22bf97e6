//! Prints each result as a row of a Markdown table.

use std::process::ExitCode;

/// Milliseconds of thread CPU time.
#[derive(Default)]
pub struct Samples(Vec<f64>);

impl Samples {
    pub fn push(&mut self, millis: f64) {
        self.0.push(millis);
    }

    pub fn median(&self) -> f64 {
        self.percentile(50)
    }

    pub fn percentile(&self, percent: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[(sorted.len() * percent).div_ceil(100) - 1]
    }
}

pub struct Report {
    misses: usize,
}

impl Report {
    pub fn begin() -> Self {
        println!(
            "| Measure | Ours | Baseline | Ratio | Target | Verdict |\n|---|---|---|---|---|---|"
        );
        Self { misses: 0 }
    }

    pub fn ratio(&mut self, name: &str, [ours, baseline]: [f64; 2], unit: &str, target: f64) {
        let verdict = self.verdict(ours / baseline <= target);
        println!("| {name} | {} | {target}x | {verdict} |", comparison([ours, baseline], unit));
    }

    pub fn without_target(&self, name: &str, sides: [f64; 2], unit: &str) {
        println!("| {name} | {} | | |", comparison(sides, unit));
    }

    /// Times two sides in turn, so that a busy machine slows both alike, and compares the medians.
    pub fn compare<T>(
        &mut self,
        name: &str,
        target: f64,
        sides: &mut [T; 2],
        mut time: impl FnMut(&mut T, usize) -> f64,
    ) {
        let mut samples = [Samples::default(), Samples::default()];
        for step in 0..300 {
            for side in [step % 2, 1 - step % 2] {
                samples[side].push(time(&mut sides[side], step));
            }
        }
        self.ratio(name, samples.map(|samples| samples.median()), "ms", target);
    }

    pub fn count(&mut self, name: &str, count: f64, most: f64) {
        println!("| {name} | {count} | | | {most} | {} |", self.verdict(count <= most));
    }

    pub fn note(&self, name: &str, millis: f64) {
        println!("| {name} | | {} ms | | | |", figure(millis));
    }

    fn verdict(&mut self, met: bool) -> &'static str {
        self.misses += usize::from(!met);
        if met { "met" } else { "MISSED" }
    }

    pub fn end(self) -> ExitCode {
        println!("\nTargets missed: {}", self.misses);
        if self.misses == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

fn comparison([ours, baseline]: [f64; 2], unit: &str) -> String {
    format!("{} {unit} | {} {unit} | {:.2}x", figure(ours), figure(baseline), ours / baseline)
}

/// Three significant digits.
fn figure(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize)
}
