//! A proxy on loopback that speaks TLS with a certificate of its own.

use std::{
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
};

use anyhow::{Result, ensure};
use egui_agent_sandbox::Sandbox;
use tokio::{
    net::{TcpListener, TcpStream},
    runtime::{Builder, Runtime},
};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ServerConfig,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    },
};

pub struct Https {
    _runtime: Runtime,
    pub url: String,
    pub certificate: PathBuf,
}

impl Https {
    pub fn before(sandbox: &Sandbox, folder: &Path) -> Result<Self> {
        let request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=proxy -keyout key.pem -out proxy.pem \
            -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
        let made = Command::new("openssl").args(request.split(' ')).current_dir(folder).output()?;
        ensure!(made.status.success(), "{made:?}");
        let certificate = folder.join("proxy.pem");
        let (chain, key) = (
            vec![CertificateDer::from_pem_file(&certificate)?],
            PrivateKeyDer::from_pem_file(folder.join("key.pem"))?,
        );
        #[allow(deprecated, reason = "the backend uses the same")]
        let provider = tokio_rustls::rustls::crypto::ring::default_provider().into();
        let tls = TlsAcceptor::from(Arc::new(
            ServerConfig::builder_with_provider(provider)
                .with_safe_default_protocol_versions()?
                .with_no_client_auth()
                .with_single_cert(chain, key)?,
        ));

        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0"))?;
        let url = format!("https://{}", listener.local_addr()?);
        let server = sandbox.url().trim_start_matches("http://").to_owned();
        runtime.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let (client, server) = (tls.accept(client), TcpStream::connect(server.clone()));
                tokio::spawn(async {
                    tokio::io::copy_bidirectional(&mut client.await?, &mut server.await?).await
                });
            }
        });
        Ok(Self { _runtime: runtime, url, certificate })
    }
}
