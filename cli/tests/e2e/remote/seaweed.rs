//! A real S3 server and a real HTTP server on loopback: SeaweedFS is both.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command};
use std::thread;
use std::time::Duration;

use tempfile::TempDir;

pub const KEY: &str = "key-of-the-test";
pub const SECRET: &str = "secret-of-the-test";

const PORTS: [&str; 8] = [
    "s3.port",
    "filer.port",
    "master.port",
    "volume.port",
    "s3.port.grpc",
    "filer.port.grpc",
    "master.port.grpc",
    "volume.port.grpc",
];

pub struct Seaweed {
    server: Child,
    folder: TempDir,
    /// The endpoint, which has the bucket `cache`.
    pub s3: String,
    pub http: String,
}

impl Seaweed {
    pub fn start() -> Seaweed {
        let folder = tempfile::tempdir().unwrap();
        let credentials = [serde_json::json!({ "accessKey": KEY, "secretKey": SECRET })];
        let user =
            serde_json::json!({ "name": "test", "credentials": credentials, "actions": ["Admin"] });
        let config = serde_json::json!({ "identities": [user] });
        fs::write(folder.path().join("s3.json"), config.to_string()).unwrap();

        let free = PORTS.map(|_| TcpListener::bind("127.0.0.1:0").unwrap());
        let ports = free.map(|listener| listener.local_addr().unwrap().port());
        let weed = Path::new(env!("CARGO_TARGET_TMPDIR")).join("seaweedfs/bin/weed");
        let server = Command::new(if weed.exists() {
            &weed
        } else {
            Path::new("weed")
        })
        .args(["server", "-dir=.", "-ip=127.0.0.1", "-master.peers=none"])
        .args(["-master.telemetry=false", "-master.volumeSizeLimitMB=256"])
        .args(["-volume.max=32", "-volume.minFreeSpace=0"])
        .args(["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"])
        .args(["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"])
        .args(
            PORTS
                .iter()
                .zip(ports)
                .map(|(flag, port)| format!("-{flag}={port}")),
        )
        .current_dir(&folder)
        .stderr(File::create(folder.path().join("log")).unwrap())
        .spawn();
        let seaweed = Seaweed {
            server: server.expect("`./dev test` has installed SeaweedFS"),
            folder,
            s3: format!("http://127.0.0.1:{}", ports[0]),
            http: format!("http://127.0.0.1:{}", ports[1]),
        };
        seaweed.make_bucket();
        seaweed
    }

    /// The first object makes the bucket, once all the server's parts are up.
    fn make_bucket(&self) {
        let mut put = Command::new("curl");
        put.args(["--silent", "--fail", "--noproxy", "*", "--max-time", "10"])
            .args(["--aws-sigv4", "aws:amz:us-east-1:s3", "--user"])
            .arg(format!("{KEY}:{SECRET}"))
            .args(["--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD"])
            .args(["--request", "PUT", "--data", "first"])
            .arg(format!("{}/cache/first", self.s3));
        for _ in 0..400 {
            if put.status().unwrap().success() {
                return;
            }
            thread::sleep(Duration::from_millis(250));
        }
        let log = fs::read_to_string(self.folder.path().join("log")).unwrap();
        panic!("SeaweedFS did not start:\n{log}");
    }
}

impl Drop for Seaweed {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
