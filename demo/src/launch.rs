//! What the flags or the page's address ask for.

use url::Url;

use crate::platform::Service;

/// How the demo starts.
#[derive(Default)]
pub struct Launch {
    /// None opens the connection that was chosen last.
    pub target: Option<Target>,
    /// The folder on this machine that the user's service is wanted for, unless a project is open there.
    pub folder: Option<String>,
    pub session: Option<String>,
    pub language: Option<String>,
}

/// The server or agent to talk to. Not `Debug`, as it holds the password.
#[derive(Clone)]
pub enum Target {
    Playground,
    Server(Server),
    #[cfg(not(target_arch = "wasm32"))]
    Program(Program),
}

/// A program on this machine that speaks the Agent Client Protocol.
#[cfg(not(target_arch = "wasm32"))]
#[derive(Clone)]
pub struct Program {
    /// A known agent's name, or a command line.
    pub agent: String,
    pub directory: String,
}

#[derive(Clone)]
pub struct Server {
    /// As typed, but without credentials, so that it can be shown and saved.
    pub address: String,
    /// Empty for the server's own folder.
    pub directory: String,
    pub password: String,
    /// Set if it is this user's background service, on this machine.
    pub service: Option<Service>,
}

impl Server {
    /// A password in the address counts unless another one is given.
    pub fn new(address: &str, directory: &str, password: &str) -> Self {
        let address = unquote(address).split(['?', '#']).next().unwrap_or_default();
        let (scheme, rest) = address.split_at(address.find("://").map_or(0, |at| at + "://".len()));
        let authority = rest.split('/').next().unwrap_or_default();
        let (credentials, rest) = rest.split_at(authority.rfind('@').map_or(0, |at| at + 1));
        let in_address =
            credentials.trim_end_matches('@').split_once(':').map_or("", |(_, password)| password);
        Self {
            address: format!("{scheme}{}", rest.trim_end_matches('/')),
            directory: unquote(directory).into(),
            password: match password {
                "" => percent_encoding::percent_decode_str(in_address).decode_utf8_lossy().into(),
                given => given.into(),
            },
            service: None,
        }
    }

    /// Whether it is reached on this machine. It may still be in a container, or behind a tunnel.
    pub fn is_local(&self) -> bool {
        let is_loopback =
            |url: Url| matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
        self.service.is_some() || Url::parse(&self.canonical_address()).is_ok_and(is_loopback)
    }

    /// The address in one spelling.
    pub fn canonical_address(&self) -> String {
        let scheme = if self.address.contains("://") { "" } else { "http://" };
        Url::parse(&format!("{scheme}{}", self.address))
            .map_or_else(|_| self.address.clone(), String::from)
    }
}

impl Target {
    /// Names this target's saved state: drafts belong to one project on one server.
    pub fn state_name(&self) -> String {
        let (whom, directory) = match self {
            Self::Playground => return "playground".into(),
            // The service may get another port each time it starts.
            Self::Server(server) if server.service.is_some() => {
                ("service".into(), &server.directory)
            }
            Self::Server(server) => (server.canonical_address(), &server.directory),
            #[cfg(not(target_arch = "wasm32"))]
            Self::Program(program) => (format!("agent {}", program.agent), &program.directory),
        };
        let identity = format!("{whom}\n{}", directory.trim_end_matches(['/', '\\']));
        // FNV-1a, as the standard hasher may change between releases of Rust.
        let hash = identity.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        });
        format!("project-{hash:016x}")
    }
}

/// A value without the spaces and quotes that come along when it is copied. Blank counts as absent.
pub fn given(value: Option<impl AsRef<str>>) -> Option<String> {
    Some(unquote(value?.as_ref()).to_owned()).filter(|value| !value.is_empty())
}

fn unquote(value: &str) -> &str {
    let value = value.trim();
    let unquoted =
        ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    unquoted.unwrap_or(value).trim()
}

#[cfg(any(target_arch = "wasm32", test))]
impl Launch {
    /// Reads a page's `?query` and `#fragment`.
    pub fn from_page(query: &str, fragment: &str) -> Self {
        let value = |name| given(parameter(query, name));
        // All that follows is the password: `&` and `+` have no meaning in a fragment.
        let password = fragment.split_once("password=").map_or("", |(_, password)| password);
        let password = percent_encoding::percent_decode_str(password).decode_utf8_lossy();
        let directory = value("directory").unwrap_or_default();
        let server = value("url").map(|url| Server::new(&url, &directory, &password));
        let playground = parameter(query, "playground").map(|_| Target::Playground);
        Self {
            target: server.map(Target::Server).or(playground),
            folder: None,
            session: value("session"),
            language: value("lang"),
        }
    }

    /// The `?query` that asks for this launch, with the other parameters of the present one.
    pub fn page_query(&self, present: &str) -> String {
        let server = match &self.target {
            Some(Target::Server(server)) => Some(server),
            _ => None,
        };
        let ours = [
            ("url", server.map(|server| server.address.as_str())),
            ("directory", server.map(|it| it.directory.as_str()).filter(|it| !it.is_empty())),
            ("playground", matches!(self.target, Some(Target::Playground)).then_some("")),
            ("session", self.session.as_deref()),
            ("lang", self.language.as_deref()),
        ];
        let others = url::form_urlencoded::parse(present.trim_start_matches('?').as_bytes())
            .filter(|(key, _)| !ours.iter().any(|(name, _)| key.trim().eq_ignore_ascii_case(name)));
        let query = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(others)
            .extend_pairs(ours.iter().filter_map(|(name, value)| Some((name, (*value)?))))
            .finish();
        format!("?{query}")
    }
}

#[cfg(any(target_arch = "wasm32", test))]
pub fn parameter(query: &str, name: &str) -> Option<String> {
    url::form_urlencoded::parse(query.trim_start_matches('?').as_bytes())
        .find(|(key, _)| key.trim().eq_ignore_ascii_case(name))
        .map(|(_, value)| value.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn state_name(address: &str, directory: &str) -> String {
        Target::Server(Server::new(address, directory, "")).state_name()
    }

    #[test]
    fn spellings_of_one_project_share_their_state() {
        let name = state_name("http://localhost:4096", "/project");
        assert_eq!(name, "project-05bb5ea8d4fa68ee", "saved state is found by this name");
        assert_eq!(state_name(" LOCALHOST:4096/ ", "\"/project/\""), name);
        assert_eq!(state_name("opencode:secret@localhost:4096", "/project"), name);
        assert_ne!(state_name("localhost:4097", "/project"), name);
        assert_ne!(state_name("localhost:4096", "/other"), name);
    }

    #[test]
    fn credentials_leave_the_address() {
        let server = Server::new("https://opencode:p%40ss@example.org/a@b/?auth_token=x", "", "");
        assert_eq!((&*server.address, &*server.password), ("https://example.org/a@b", "p@ss"));
        assert_eq!(Server::new("u:old@example.org", "", "new").password, "new");
    }

    #[test]
    fn reads_the_page_address() {
        let launch = Launch::from_page(
            "?URL=localhost:4096&directory=/Meine%20Entw%C3%BCrfe&session=&lang=+de",
            "#password=a+b&c%21",
        );
        let Some(Target::Server(server)) = launch.target else { panic!("not a server") };
        assert_eq!((&*server.address, &*server.directory), ("localhost:4096", "/Meine Entwürfe"));
        assert_eq!(server.password, "a+b&c!");
        assert_eq!((launch.session, launch.language.as_deref()), (None, Some("de")));
        assert!(Launch::from_page("?url=", "").target.is_none());
    }

    #[test]
    fn the_page_address_follows_the_connection_and_never_holds_the_password() {
        let server = Server::new("u:secret@example.org", "/a b&c", "");
        let mut launch = Launch { target: Some(Target::Server(server)), ..Launch::default() };
        let query = launch.page_query("?probe&playground&LANG=de&session=old");
        assert_eq!(query, "?probe=&url=example.org&directory=%2Fa+b%26c");

        launch.target = Some(Target::Playground);
        launch.language = Some("en".into());
        let reloaded = Launch::from_page(&launch.page_query(&query), "");
        assert!(matches!(reloaded.target, Some(Target::Playground)));
        assert_eq!(reloaded.language, launch.language);
    }
}
