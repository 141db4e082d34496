//! Carrying ports of the host's loopback into a sandbox that has a network of its own.
//!
//! Outside, a [`PortForwarder`] connects a Unix socket for each port to that port. Inside, [`relay`]
//! listens on the same port numbers, connects to those sockets, and runs the command.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::sys::{Exit, fs};

/// The argument by which a sandbox calls Selfdex for [`relay`].
pub const RELAY_SUBCOMMAND: &str = "relay-ports";

const LOOPBACK: [IpAddr; 2] = [IpAddr::V4(Ipv4Addr::LOCALHOST), IpAddr::V6(Ipv6Addr::LOCALHOST)];
/// The limit for each port. Every connection costs two threads outside the sandbox.
const MAX_CONNECTIONS: usize = 1024;

/// Stops accepting connections when it is dropped.
pub struct PortForwarder {
    sockets: TempDir,
    is_closed: Arc<AtomicBool>,
}

impl PortForwarder {
    pub fn start(ports: &BTreeSet<u16>) -> Result<Self> {
        // The path of a socket is limited to about a hundred bytes, so it cannot be in the home.
        let sockets = (tempfile::Builder::new().prefix("selfdex-ports-"))
            .permissions(std::fs::Permissions::from_mode(0o700))
            .tempdir_in("/tmp")?;
        let forwarder = Self { sockets, is_closed: Arc::default() };
        for &port in ports {
            let listener = UnixListener::bind(forwarder.dir().join(port.to_string()))?;
            let is_closed = Arc::clone(&forwarder.is_closed);
            thread::spawn(move || forward(&listener, port, &is_closed));
        }
        Ok(forwarder)
    }

    pub fn dir(&self) -> &Path {
        self.sockets.path()
    }
}

impl Drop for PortForwarder {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::Relaxed);
        // A last connection wakes each thread that waits for one.
        for socket in fs::list(self.dir()).unwrap_or_default() {
            let _ = UnixStream::connect(socket);
        }
    }
}

fn forward(listener: &UnixListener, port: u16, is_closed: &AtomicBool) {
    let connections = Arc::new(());
    let accepted = listener.incoming().take_while(|_| !is_closed.load(Ordering::Relaxed));
    for inside in accepted.flatten().filter(|_| Arc::strong_count(&connections) <= MAX_CONNECTIONS)
    {
        let counted = Arc::clone(&connections);
        thread::spawn(move || {
            if let Ok(host) = TcpStream::connect(&LOOPBACK.map(|ip| SocketAddr::new(ip, port))[..])
            {
                splice(&host, &inside);
            }
            drop(counted);
        });
    }
}

/// Runs a command inside the sandbox, and serves the ports whose sockets are in `dir` until it
/// ends.
pub fn relay(dir: &Path, program: &OsString, args: &[OsString]) -> Result<Exit> {
    for socket in fs::list(dir)? {
        let port: u16 = socket.file_name().unwrap_or_default().to_string_lossy().parse()?;
        let [v4, v6] = LOOPBACK.map(|ip| TcpListener::bind((ip, port)));
        let v4 = v4.with_context(|| format!("cannot open port {port} in the sandbox"))?;
        for listener in [v4].into_iter().chain(v6.ok()) {
            let socket = socket.clone();
            thread::spawn(move || {
                for client in listener.incoming().flatten() {
                    if let Ok(outside) = UnixStream::connect(&socket) {
                        thread::spawn(move || splice(&client, &outside));
                    }
                }
            });
        }
    }
    #[expect(clippy::disallowed_methods, reason = "the sandbox around this process bounds it")]
    let status = std::process::Command::new(program).args(args).status();
    Ok(status.with_context(|| format!("cannot run {}", program.display()))?.into())
}

/// Copies both ways until both ends have closed.
fn splice(tcp: &TcpStream, unix: &UnixStream) {
    // Database clients send many small messages, and would wait for each to be acknowledged.
    let _ = tcp.set_nodelay(true);
    thread::scope(|scope| {
        scope.spawn(|| {
            let _ = io::copy(&mut { tcp }, &mut { unix });
            let _ = unix.shutdown(Shutdown::Write);
        });
        let _ = io::copy(&mut { unix }, &mut { tcp });
        let _ = tcp.shutdown(Shutdown::Write);
    });
}
