use std::fs::File;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result, anyhow};
use tiny_http::{Header, Response, Server};

/// Serves the files directly inside one folder on loopback, until it is dropped.
pub struct Site {
    server: Arc<Server>,
    url: String,
}

impl Site {
    /// Starts serving. Port 0 picks a free one.
    pub fn serve(folder: PathBuf, port: u16) -> Result<Self> {
        let server = Server::http((Ipv4Addr::LOCALHOST, port))
            .map_err(|error| anyhow!(error))
            .with_context(|| format!("could not listen on port {port}"))?;
        let site =
            Self { url: format!("http://{}/", server.server_addr()), server: Arc::new(server) };
        let server = Arc::clone(&site.server);
        thread::spawn(move || {
            for request in server.incoming_requests() {
                // A browser that leaves in mid-download is no error of ours.
                let _ = match file(&folder, request.url()) {
                    Some(response) => request.respond(response),
                    None => request.respond(Response::empty(404)),
                };
            }
        });
        Ok(site)
    }

    /// The address of `index.html`, ending in a slash.
    pub fn url(&self) -> &str {
        &self.url
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn file(folder: &Path, url: &str) -> Option<Response<File>> {
    let name = match url.split('?').next()?.strip_prefix('/')? {
        "" => "index.html",
        name => name,
    };
    if Path::new(name).file_name()? != name {
        return None;
    }
    let mime = match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript",
        "wasm" => "application/wasm",
        _ => "text/plain; charset=utf-8",
    };
    let response = Response::from_file(File::open(folder.join(name)).ok()?)
        .with_header(Header::from_bytes("Content-Type", mime).ok()?)
        .with_header(Header::from_bytes("Cache-Control", "no-cache").ok()?);
    Some(response)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn serves_only_files_inside_its_folder() -> Result<()> {
        let root = tempfile::tempdir()?;
        let folder = root.path().join("dist");
        std::fs::create_dir(&folder)?;
        std::fs::write(folder.join("index.html"), "page")?;
        std::fs::write(root.path().join("beside.txt"), "not served")?;
        assert!(file(&folder, "/?lang=de").is_some());
        assert!(file(&folder, "/missing.js").is_none());
        assert!(file(&folder, "/../beside.txt").is_none());
        Ok(())
    }
}
