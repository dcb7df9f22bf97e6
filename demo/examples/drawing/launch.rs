//! Opens the app in a window or on a page, on the connection that the flags or the address name.

use egui_agent::{Client, Texts, opencode::OpenCode};
use egui_agent_probe::Probe;

use crate::{Drawing, rehearsal, style};

type Build = fn(Client) -> Drawing;

fn texts(language: Option<&str>) -> Texts {
    let mut texts = Texts::default();
    for (tag, messages) in [("en", include_str!("en.ftl")), ("de", include_str!("de.ftl"))] {
        texts.add_messages(tag, messages).expect("the example's own messages are valid");
    }
    language.into_iter().for_each(|tag| texts.set_language(tag));
    texts
}

fn open(
    ctx: &egui::Context,
    build: Build,
    client: Option<Client>,
    [session, language]: [Option<String>; 2],
) -> Box<dyn eframe::App> {
    style::install(ctx);
    let texts = texts(language.as_deref());
    let mut client = client.unwrap_or_else(|| Client::new(rehearsal::playground(&texts)));
    *client.texts_mut() = texts;
    let mut app = build(client);
    app.view.select(session.map(Into::into));
    Box::new(app)
}

#[cfg(not(target_arch = "wasm32"))]
pub fn run(build: Build) {
    use std::{env, fs, path::PathBuf};

    use clap::Parser;
    use egui_agent::{acp::Acp, opencode::Service};

    /// A drawing app with an agent.
    ///
    /// It connects to --url or starts --agent, else it uses your running OpenCode service, else it opens a scripted
    /// playground. The password comes from OPENCODE_PASSWORD.
    #[derive(Parser)]
    struct Flags {
        /// The server's address, such as localhost:4096
        #[arg(long)]
        url: Option<String>,
        /// The agent to start: codex, gemini, opencode, vibe, or any "COMMAND ARGS"
        #[arg(long, value_name = "NAME", conflicts_with_all = ["url", "playground"])]
        agent: Option<String>,
        /// The project's folder on the server [default: the server's; for the service or an agent, this one]
        #[arg(long, value_name = "PATH")]
        directory: Option<PathBuf>,
        /// The session to open
        #[arg(long, value_name = "ID")]
        session: Option<String>,
        /// The language, such as en or de
        #[arg(long, value_name = "TAG")]
        lang: Option<String>,
        /// Open the scripted playground, even if a service runs
        #[arg(long, conflicts_with = "url")]
        playground: bool,
        /// Keep the text on screen in this file, for tests
        #[arg(long, hide = true)]
        probe: Option<PathBuf>,
    }

    let flags = Flags::parse();
    let resolve = |path: PathBuf| {
        let here = path.canonicalize().ok().filter(|_| !path.has_root());
        here.unwrap_or(path).to_string_lossy().into_owned()
    };
    let client = match (flags.url, flags.agent) {
        (Some(url), _) => {
            let server = OpenCode::new(url, flags.directory.map(resolve).unwrap_or_default());
            Some(Client::new(server.password(env::var("OPENCODE_PASSWORD").unwrap_or_default())))
        }
        (_, Some(agent)) => Some(Client::new(Acp::new(agent, flags.directory.unwrap_or_default()))),
        _ if flags.playground => None,
        _ => Service::discover()
            .map(|it| Client::new(it.open(resolve(flags.directory.unwrap_or(".".into()))))),
    };
    let viewport = egui::ViewportBuilder::default().with_inner_size([1100.0, 680.0]);
    let options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    let outcome = eframe::run_native(
        "egui_agent drawing",
        options,
        Box::new(|creation| {
            if let Some(path) = flags.probe {
                Probe::install(&creation.egui_ctx, move |screen| _ = fs::write(&path, screen));
            }
            Ok(open(&creation.egui_ctx, build, client, [flags.session, flags.lang]))
        }),
    );
    if let Err(error) = outcome {
        eprintln!("The window could not be opened: {error}");
        std::process::exit(1);
    }
}

/// The address is `?url=URL&directory=PATH&session=ID&lang=TAG#password=PASSWORD`.
#[cfg(target_arch = "wasm32")]
pub fn run(build: Build) {
    use wasm_bindgen::JsCast as _;

    let Some(document) = web_sys::window().and_then(|window| window.document()) else { return };
    let Some(address) = document.url().ok().and_then(|it| url::Url::parse(&it).ok()) else {
        return;
    };
    let Ok(Some(canvas)) = document.query_selector("canvas") else { return };
    let value = |name| Some(address.query_pairs().find(|(key, _)| key == name)?.1.into_owned());
    let password =
        address.fragment().and_then(|it| it.strip_prefix("password=")).unwrap_or_default();
    let password = percent_encoding::percent_decode_str(password).decode_utf8_lossy();
    let directory = value("directory").unwrap_or_default();
    let server = value("url").map(|url| OpenCode::new(url, directory).password(password));
    let (choices, is_probed) = ([value("session"), value("lang")], value("probe").is_some());
    let create: eframe::AppCreator<'_> = Box::new(move |creation| {
        if is_probed {
            Probe::install(&creation.egui_ctx, |screen| {
                _ = js_sys::Reflect::set(
                    &js_sys::global(),
                    &"eguiAgentScreen".into(),
                    &screen.into(),
                );
            });
        }
        Ok(open(&creation.egui_ctx, build, server.map(Client::new), choices))
    });
    wasm_bindgen_futures::spawn_local(async move {
        let started = eframe::WebRunner::new()
            .start(canvas.clone().unchecked_into(), Default::default(), create)
            .await;
        if let Err(error) = started {
            canvas.set_outer_html("This page needs WebGL.");
            wasm_bindgen::throw_val(error);
        }
    });
}
