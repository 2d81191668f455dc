//! An HTTP service on one Tokio thread that answers health checks while every core is busy.
//!
//! `cargo run --release --features tokio --example service -- [PORT]`
//!
//! `/health` answers at once. `/primes/LIMIT` counts the primes below LIMIT in a job that fans
//! out through a `JoinSet`, as a query engine does, and stops counting when the client leaves.

use std::io;
use std::net::Ipv4Addr;
use std::time::Duration;

use libtakeaway::{DedicatedExecutor, Error};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

const MAX_HEAD_BYTES: u64 = 8192;

/// The block of numbers that a partition tests between two yields.
const BLOCK_SIZE: u32 = 1024;

fn is_prime(number: u32) -> bool {
    number >= 2 && (2..=number.isqrt()).all(|divisor| !number.is_multiple_of(divisor))
}

async fn count_partition(limit: u32, partition_index: usize, partition_count: usize) -> usize {
    let block_starts = (0..limit).step_by(BLOCK_SIZE as usize);
    let mut prime_count = 0;
    for start in block_starts.skip(partition_index).step_by(partition_count) {
        let block = start..start.saturating_add(BLOCK_SIZE).min(limit);
        prime_count += block.filter(|&number| is_prime(number)).count();
        // Other queries run here, and an aborted partition ends.
        tokio::task::yield_now().await;
    }
    prime_count
}

/// Inside a job, the partitions run on the executor's threads. Dropping the set aborts them.
async fn count_primes(limit: u32, partition_count: usize) -> usize {
    let mut partitions = JoinSet::new();
    for partition_index in 0..partition_count {
        partitions.spawn(count_partition(limit, partition_index, partition_count));
    }
    partitions.join_all().await.into_iter().sum()
}

async fn respond(path: &str, executor: &DedicatedExecutor) -> (&'static str, String) {
    if path == "/health" {
        return ("200 OK", "ok".to_owned());
    }
    let Some(limit) = path.strip_prefix("/primes/") else {
        return ("404 Not Found", "try /health or /primes/LIMIT".to_owned());
    };
    let Ok(limit) = limit.parse() else {
        return (
            "400 Bad Request",
            format!("the limit must be 0 to {}", u32::MAX),
        );
    };
    let query = count_primes(limit, executor.num_threads());
    match executor.spawn(query).await {
        Ok(count) => ("200 OK", count.to_string()),
        Err(error @ Error::Panicked(_)) => ("500 Internal Server Error", error.to_string()),
        Err(error) => ("503 Service Unavailable", error.to_string()),
    }
}

async fn answer(mut stream: TcpStream, executor: DedicatedExecutor) -> io::Result<()> {
    let (reader, mut writer) = stream.split();
    let mut head = BufReader::new(reader.take(MAX_HEAD_BYTES)).lines();
    let request = head.next_line().await?.unwrap_or_default();
    while head.next_line().await?.is_some_and(|line| !line.is_empty()) {}
    let path = request.split(' ').nth(1).unwrap_or_default();

    let client_left = async { while let Ok(Some(_)) = head.next_line().await {} };
    let (status, body) = tokio::select! {
        biased;
        response = respond(path, &executor) => response,
        // Dropping the other branch drops its job, which cancels it.
        () = client_left => return Ok(()),
    };
    let headers = format!(
        "Content-Type: text/plain\r\nContent-Length: {}",
        body.len() + 1
    );
    let response = format!("HTTP/1.1 {status}\r\n{headers}\r\nConnection: close\r\n\r\n{body}\n");
    writer.write_all(response.as_bytes()).await
}

async fn serve(listener: TcpListener, executor: DedicatedExecutor) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => _ = tokio::spawn(answer(stream, executor.clone())),
            Err(error) => {
                // Out of descriptors, most likely: give some connections time to end.
                eprintln!("cannot accept a connection: {error}");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), String> {
    let port = std::env::args().nth(1).unwrap_or("8080".to_owned());
    let port: u16 = port
        .parse()
        .map_err(|_| format!("the port must be a number up to 65535, not {port}"))?;
    let cannot_listen = |error| format!("cannot listen on port {port}: {error}");
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
    let listener = listener.map_err(cannot_listen)?;
    println!(
        "http://{}/health",
        listener.local_addr().map_err(cannot_listen)?
    );
    serve(listener, DedicatedExecutor::new("primes", 0)).await;
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::net::SocketAddr;

    use tokio::runtime::Handle;

    use super::*;

    async fn send(address: SocketAddr, path: &str) -> TcpStream {
        let mut stream = TcpStream::connect(address).await.unwrap();
        let request = format!("GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n");
        stream.write_all(request.as_bytes()).await.unwrap();
        stream
    }

    async fn get(address: SocketAddr, path: &str) -> String {
        let mut response = String::new();
        let mut stream = send(address, path).await;
        stream.read_to_string(&mut response).await.unwrap();
        response
    }

    async fn wait_for_task_count(runtime: &Handle, expected_count: usize) {
        while runtime.metrics().num_alive_tasks() != expected_count {
            tokio::task::yield_now().await;
        }
    }

    #[tokio::test]
    async fn health_is_answered_under_full_load_and_dropped_queries_stop() {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let address = listener.local_addr().unwrap();
        let executor = DedicatedExecutor::new("primes", 2);
        let executor_runtime = executor.spawn(async { Handle::current() }).await.unwrap();
        assert_ne!(executor_runtime.id(), Handle::current().id());
        tokio::spawn(serve(listener, executor.clone()));

        // These would take hours. Each has two partitions.
        let mut clients = Vec::new();
        for _ in 0..4 {
            clients.push(send(address, "/primes/4000000000").await);
        }
        wait_for_task_count(&executor_runtime, 8).await;
        for _ in 0..20 {
            assert!(get(address, "/health").await.ends_with("\r\n\r\nok\n"));
        }
        for (limit, prime_count) in [(0, 0), (3, 1), (10_000, 1229)] {
            let response = get(address, &format!("/primes/{limit}")).await;
            assert!(response.ends_with(&format!("\r\n\r\n{prime_count}\n")));
        }
        for (path, status) in [("/primes/many", "HTTP/1.1 400"), ("/other", "HTTP/1.1 404")] {
            assert!(get(address, path).await.starts_with(status));
        }

        drop(clients);
        wait_for_task_count(&executor_runtime, 0).await;
        executor.drain();
        executor.join_async().await.unwrap();
        assert_eq!(executor.stats().cancelled, 4);
    }
}
