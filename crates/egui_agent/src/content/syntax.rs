//! Finds what each character of some code is, a line at a time.
//!
//! The grammars are those that `two-face` bundles; `GRAMMAR-LICENSES.md` has their licences.

use std::sync::LazyLock;

use egui::Color32;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use crate::look::Tokens;

/// Grammars can take seconds over minified code, so longer lines stay plain.
const LONGEST_LINE: usize = 600;

static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Plain,
    Comment,
    Keyword,
    Text,
    Constant,
    Function,
    Type,
    Tag,
}

/// The first that matches a scope counts.
static ROLES: LazyLock<Vec<(Scope, Role)>> = LazyLock::new(|| {
    let groups = [
        (Role::Comment, "comment punctuation.definition.comment"),
        (Role::Plain, "meta.template.expression meta.interpolation keyword.operator.assignment"),
        (Role::Tag, "entity.name.tag support.type.property-name markup.inserted"),
        (Role::Keyword, "keyword storage markup.deleted markup.list.bullet"),
        (Role::Text, "string markup.raw markup.underline.link"),
        (Role::Constant, "constant support.constant variable.language markup.heading meta.diff"),
        (Role::Function, "entity.name.function support.function support.macro variable.function"),
        (Role::Constant, "entity.other.attribute-name variable.other.readwrite.shell"),
        (Role::Type, "entity.name entity.other support.type support.class"),
    ];
    let scopes = |(role, names): (Role, &'static str)| {
        names.split(' ').filter_map(move |name| Some((Scope::new(name).ok()?, role)))
    };
    groups.into_iter().flat_map(scopes).collect()
});

impl Role {
    fn of(scopes: &ScopeStack) -> Self {
        let role = |scope: &Scope| ROLES.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope));
        scopes.as_slice().iter().rev().find_map(role).map_or(Self::Plain, |(_, role)| *role)
    }

    pub(super) fn colour(self, tokens: &Tokens) -> Color32 {
        let (light, dark): (u32, u32) = match self {
            Self::Plain => return tokens.text,
            Self::Comment => (0x636c76, 0x949ca6),
            Self::Keyword => (0xb4235a, 0xf58fae),
            Self::Text => (0x0f6b4f, 0x8fd6b0),
            Self::Constant => (0x0550ae, 0x79c0ff),
            Self::Function => (0x6f42c1, 0xcdb0fa),
            Self::Type => (0x953800, 0xf2b880),
            Self::Tag => (0x0b6580, 0x72d2e0),
        };
        let [_, red, green, blue] = if tokens.dark { dark } else { light }.to_be_bytes();
        Color32::from_rgb(red, green, blue)
    }
}

/// A place between two lines.
#[derive(Clone)]
pub(super) struct Reader {
    state: ParseState,
    scopes: ScopeStack,
}

impl Reader {
    /// At the top of a file, if there is a grammar for `language`.
    pub(super) fn new(language: &str) -> Option<Self> {
        Some(Self { state: ParseState::new(grammar(language)?), scopes: ScopeStack::new() })
    }

    /// Adds a role for each character of `line`.
    pub(super) fn read(&mut self, line: &str, roles: &mut Vec<Role>) {
        let parsed = (line.len() <= LONGEST_LINE).then(|| self.state.parse_line(line, &GRAMMARS));
        let Some(Ok(changes)) = parsed else {
            return roles.extend(line.chars().map(|_| Role::Plain));
        };
        let mut changes = changes.iter().peekable();
        let mut role = None;
        for at in line.char_indices().map(|(at, _)| at).chain([line.len()]) {
            while let Some((_, change)) = changes.next_if(|(from, _)| *from <= at) {
                // A grammar that pops too much only loses colours.
                _ = self.scopes.apply(change);
                role = None;
            }
            if at < line.len() {
                roles.push(*role.get_or_insert_with(|| Role::of(&self.scopes)));
            }
        }
    }
}

/// Takes a fence's info string (`ts`, `rust,no_run`, `js title="a"`) or a path.
fn grammar(language: &str) -> Option<&'static SyntaxReference> {
    let language = language.to_lowercase();
    let file = language.rsplit(['/', '\\']).next()?;
    let word = language.split([' ', ',', '{']).next()?;
    [file, file.rsplit('.').next()?, word, file.split('.').next()?].into_iter().find_map(|name| {
        GRAMMARS.find_syntax_by_token(match name {
            "shell" | "console" | "shellscript" | "shell-session" => "bash",
            "jsx" => "tsx",
            "mjs" | "cjs" | "node" => "js",
            "jsonc" | "json5" | "jsonl" => "json",
            "docker" | "containerfile" => "dockerfile",
            "golang" => "go",
            "csharp" => "cs",
            name => name,
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_agents_write_most_has_a_grammar() {
        for (language, name) in [
            ("ts", "TypeScript"),
            ("TypeScript title=\"a/b\"", "TypeScript"),
            ("src/App.tsx", "TypeScriptReact"),
            ("jsx", "TypeScriptReact"),
            ("D:\\my app\\Cargo.toml", "TOML"),
            ("shell", "Bourne Again Shell (bash)"),
            ("deploy/Dockerfile.dev", "Dockerfile"),
            ("rust,no_run", "Rust"),
        ] {
            let found = grammar(language).map(|grammar| grammar.name.to_lowercase());
            assert!(
                found.as_ref().is_some_and(|found| found.starts_with(&name.to_lowercase())),
                "{language}: {found:?}"
            );
        }
        assert!(grammar("no-such-language").is_none());
    }

    #[test]
    fn each_character_gets_one_role() {
        let line = "size = \"ä\" # 日本\n";
        let mut roles = Vec::new();
        Reader::new("toml").unwrap().read(line, &mut roles);
        assert_eq!(roles.len(), line.chars().count());
        assert_eq!(roles[roles.len() - 2], Role::Comment);
    }
}
