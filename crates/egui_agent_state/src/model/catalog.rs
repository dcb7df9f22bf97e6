use serde::{Deserialize, Serialize};

use crate::backend::{Error, ErrorKind, Remedy};

/// What a user can choose from in one folder.
#[derive(Clone, Debug, PartialEq, Default)]
#[non_exhaustive]
pub struct Catalog {
    /// The agents that are not hidden, the default first.
    pub agents: Vec<Agent>,
    /// The usable models.
    pub models: Vec<Model>,
    /// The model for a session and an agent that name none.
    pub default_model: Option<ModelRef>,
    /// Whether no prompt can run until the user connects a provider.
    pub lacks_provider: bool,
    /// How to connect one.
    pub remedy: Option<Remedy>,
    /// What the composer completes after `/`, beside the built-in commands.
    pub commands: Vec<Command>,
    /// What a prompt can attach.
    pub skills: Vec<Skill>,
    /// What else can be set for a session.
    pub options: Vec<AgentOption>,
}

impl Catalog {
    /// The command that a user means by this name, in whatever letter case.
    pub fn command(&self, name: &str) -> Option<&Command> {
        let (mut all, lower) = (self.commands.iter(), name.to_lowercase());
        all.clone()
            .find(|it| it.name == name)
            .or_else(|| all.find(|it| it.name.to_lowercase() == lower))
    }

    /// What to tell a user who has no model to choose.
    pub fn no_model(&self) -> Error {
        let error = Error::new(ErrorKind::NoModel, "no provider is connected");
        Error { remedy: self.remedy.clone(), ..error }
    }
}

/// A configured agent.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Agent {
    /// What requests and mentions call it.
    pub id: String,
    /// What users call it; empty if that is the id.
    pub name: String,
    /// What it is for.
    pub description: String,
    /// Whether it can run a session.
    pub selectable: bool,
    /// Whether a prompt can mention it.
    pub mentionable: bool,
    /// The model it prefers.
    pub model: Option<ModelRef>,
}

impl Agent {
    /// An agent that can run a session and cannot be mentioned.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), selectable: true, ..Self::default() }
    }
}

/// Names a model and, optionally, its thinking variant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModelRef {
    /// The provider's id.
    pub provider: String,
    /// The model's id at that provider.
    pub id: String,
    /// `None` is the default variant.
    pub variant: Option<String>,
}

constructor!(ModelRef(provider: impl Into<String>, id: impl Into<String>) and variant);

/// A model that the user can pick.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Model {
    /// Its provider and id, without a variant.
    pub reference: ModelRef,
    /// What users call it.
    pub name: String,
    /// What users call its provider; empty if that is the id.
    pub provider_name: String,
    /// Its thinking variants.
    pub variants: Vec<String>,
    /// The size of its context in tokens.
    pub context: Option<u64>,
    /// US dollars for a million input tokens.
    pub input_price: Option<f64>,
    /// US dollars for a million output tokens.
    pub output_price: Option<f64>,
    /// The kinds it reads (`text`, `image`, `pdf`, ...); empty if unknown.
    pub inputs: Vec<String>,
}

constructor!(Model(reference: ModelRef, name: impl Into<String>), ..);

/// Something that an agent lets the user set for a session, beside its agent and model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentOption {
    /// What requests call it.
    pub id: String,
    /// What users call it.
    pub name: String,
    /// What it does.
    pub description: String,
    /// Its values. A switch lists none, and is `true` or `false`.
    pub choices: Vec<Choice>,
    /// Its value in a new session.
    pub default: String,
}

constructor! {
    /// A switch, until it is given choices.
    AgentOption(id: impl Into<String>, name: impl Into<String>, default: impl Into<String>)
    and description, choices
}

/// One of several things that the user can choose from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice {
    /// What requests call it.
    pub id: String,
    /// What users call it.
    pub name: String,
    /// What it means.
    pub description: String,
}

constructor!(Choice(id: impl Into<String>, name: impl Into<String>) and description);

/// A custom command, run as `/name`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Command {
    /// Its name, without the slash.
    pub name: String,
    /// What it does.
    pub description: String,
    /// Whether the server may switch the session to an agent or model of the command's own as soon
    /// as it receives it. Such a command is [held](crate::Sending::is_held) until its turn.
    pub may_switch: bool,
}

constructor!(Command(name: impl Into<String>) and description, may_switch);

/// Instructions that can be attached to a prompt.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Skill {
    /// What requests call it.
    pub id: String,
    /// What users call it.
    pub name: String,
    /// What it is for.
    pub description: String,
}

constructor!(Skill(id: impl Into<String>, name: impl Into<String>) and description);
