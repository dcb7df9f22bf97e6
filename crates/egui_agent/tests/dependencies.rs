//! A host pays only for what it uses.

#![cfg(not(target_arch = "wasm32"))]

use std::{collections::BTreeSet, process::Command};

/// The crates that a host on Linux compiles: this one, its dependencies and their build scripts'.
fn crates(options: &[&str]) -> BTreeSet<String> {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--locked", "--package", "egui_agent", "--edges", "normal,build"])
        .args(["--target", "x86_64-unknown-linux-gnu", "--prefix", "none", "--color", "never"])
        .args(options)
        // With this setting the features of the demo would count.
        .env_remove("CARGO_RESOLVER_FEATURE_UNIFICATION")
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let tree = String::from_utf8(output.stdout).unwrap();
    assert!(tree.contains("\negui v"), "{tree}");
    tree.lines().map(|line| line.trim_end_matches(" (*)").to_owned()).collect()
}

#[test]
fn a_host_compiles_at_most_100_crates_without_features_and_220_with_the_defaults() {
    for (options, most) in [(&["--no-default-features"][..], 100), (&[], 220)] {
        let crates = crates(options);
        assert!(crates.len() <= most, "{} crates with {options:?}: {crates:?}", crates.len());
    }
}
