use std::fmt;

/// Why a request or the connection failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The cause, which picks the message that users see.
    pub kind: ErrorKind,
    /// Technical detail for copying. It never holds a password.
    pub detail: String,
    /// The cause in the server's own words, if it gave any that are meant for a user.
    pub reason: Option<String>,
    /// What the user can do about it with this particular agent.
    pub remedy: Option<Remedy>,
}

/// A next step that only the backend knows. The panels put it into the user's language.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Start the server with this command.
    Start(String),
    /// Update the server to this product and version.
    Update(String),
    /// Sign in by running this command on the server.
    SignIn(String),
}

impl Error {
    /// Makes one from its parts.
    pub fn new(kind: ErrorKind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into(), reason: None, remedy: None }
    }
}

/// The causes that are told apart.
#[derive(Clone, Debug, PartialEq, Copy, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The backend cannot do this.
    Unsupported,
    /// The server's address is not a usable URL.
    BadAddress,
    /// No connection could be made, so nothing was sent.
    Unreachable,
    /// The browser refused the server's answer to this page's origin.
    Cors,
    /// The password is missing or wrong.
    Unauthorized,
    /// The server's version is too old.
    OldServer,
    /// The project folder does not exist on the server.
    MissingDirectory,
    /// What the request names does not exist.
    NotFound,
    /// The request does not fit the present state, such as a busy session.
    Conflict,
    /// The server refused the request for another reason.
    Refused,
    /// The connection broke or fell silent after the request may have left.
    Lost,
    /// The server, or a proxy, failed while handling it.
    Server,
    /// The answer was not what this kind of server sends.
    Malformed,
    /// The answer is past the size limit.
    TooLarge,
    /// No provider is connected, so no model could answer.
    NoModel,
    /// The server's own environment is unknown, so the user's variables cannot be added to it.
    NoEnvironment,
    /// An attached file does not exist. The detail is its name.
    MissingFile,
    /// An attached file cannot be given to the model. The detail is its name.
    UnreadableFile,
}

impl ErrorKind {
    /// Whether a write that ended like this may still have taken effect.
    pub fn is_uncertain(self) -> bool {
        matches!(self, Self::Lost | Self::Server | Self::Malformed | Self::TooLarge)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}: {}", self.kind, self.detail)
    }
}

impl std::error::Error for Error {}
