//! Rewrites the bundled grammars so that they compile into less memory. A class such as `\p{L}`
//! lists hundreds of ranges, which every pattern that uses it compiles again.

use std::error::Error;
use std::path::Path;

use syntect::parsing::syntax_definition::Pattern;
use syntect::parsing::{Regex, SyntaxSetBuilder};

/// Every character beyond ASCII counts as a lowercase letter.
const CLASSES: [(&str, &str); 10] = [
    (r"\w", r"[0-9A-Z_a-z\x{80}-\x{10FFFF}]"),
    (r"\W", r"[^0-9A-Z_a-z\x{80}-\x{10FFFF}]"),
    (r"\d", "[0-9]"),
    (r"\s", r"[\t-\r\x20]"),
    (r"\S", r"[^\t-\r\x20]"),
    (r"\p{L}", r"[A-Za-z\x{80}-\x{10FFFF}]"),
    (r"\p{Ll}", r"[a-z\x{80}-\x{10FFFF}]"),
    (r"\p{Lu}", "[A-Z]"),
    (r"\p{N}", "[0-9]"),
    (r"\p{Nd}", "[0-9]"),
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let mut grammars = SyntaxSetBuilder::new();
    for grammar in two_face::syntax::extra_newlines().into_builder().syntaxes() {
        let mut grammar = grammar.clone();
        grammar.variables.clear();
        for context in grammar.contexts.values_mut() {
            context.patterns.retain(|pattern| !is_extravagant(pattern));
        }
        for pattern in grammar.contexts.values_mut().flat_map(|context| &mut context.patterns) {
            if let Pattern::Match(pattern) = pattern {
                pattern.regex = Regex::new(with_small_classes(pattern.regex.regex_str()));
            }
        }
        grammars.add(grammar);
    }
    let file = Path::new(&std::env::var("OUT_DIR")?).join("grammars");
    Ok(syntect::dumps::dump_to_uncompressed_file(&grammars.build(), file)?)
}

/// TypeScript has five patterns of 6 MB each, only to colour `f` in `f = () => 1` as a function.
fn is_extravagant(pattern: &Pattern) -> bool {
    let Pattern::Match(pattern) = pattern else { return false };
    let source = pattern.regex.regex_str();
    source.len() > 5000 && source.contains("# function assignment")
}

fn with_small_classes(mut rest: &str) -> String {
    let mut pattern = String::new();
    while let Some(at) = rest.find('\\') {
        pattern += &rest[..at];
        rest = &rest[at..];
        let kept = if rest.starts_with(r"\\") { r"\\" } else { r"\" };
        let class = CLASSES.into_iter().find(|(escape, _)| rest.starts_with(escape));
        let (escape, replacement) = class.unwrap_or((kept, kept));
        pattern += replacement;
        rest = &rest[escape.len()..];
    }
    pattern + rest
}
