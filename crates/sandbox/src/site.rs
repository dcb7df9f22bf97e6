use std::fs::File;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result, anyhow};
use tiny_http::{Header, Response, Server};

/// Serves the files directly inside one folder on loopback, until it is dropped. A browser gets
/// `NAME.br` in place of `NAME` where there is one.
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
                let _ = match file(&folder, request.url(), takes_brotli(request.headers())) {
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

fn takes_brotli(headers: &[Header]) -> bool {
    let accepted = headers.iter().filter(|header| header.field.equiv("Accept-Encoding"));
    accepted.flat_map(|header| header.value.as_str().split(',')).any(|name| name.trim() == "br")
}

fn file(folder: &Path, url: &str, takes_brotli: bool) -> Option<Response<File>> {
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
    let response = match File::open(folder.join(format!("{name}.br"))) {
        Ok(packed) if takes_brotli => Response::from_file(packed)
            .with_header(Header::from_bytes("Content-Encoding", "br").ok()?),
        _ => Response::from_file(File::open(folder.join(name)).ok()?),
    };
    let response = response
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
        assert!(file(&folder, "/?lang=de", true).is_some());
        assert!(file(&folder, "/missing.js", true).is_none());
        assert!(file(&folder, "/../beside.txt", true).is_none());
        Ok(())
    }

    #[test]
    fn serves_the_packed_twin_to_those_who_take_it() -> Result<()> {
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("a.js"), "plain")?;
        std::fs::write(folder.path().join("a.js.br"), "br")?;
        let length = |accepted: &str| {
            let header = Header::from_bytes("accept-encoding", accepted).ok()?;
            file(folder.path(), "/a.js", takes_brotli(&[header]))?.data_length()
        };
        assert_eq!((length("gzip, br"), length("gzip")), (Some(2), Some(5)));
        Ok(())
    }
}
