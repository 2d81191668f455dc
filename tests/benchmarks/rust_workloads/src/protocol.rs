//! The line protocol between the driver and a contestant.

use std::collections::HashMap;
use std::time::Instant;

/// `WORKLOAD VARIANT name=value ...`
pub struct Request<'a> {
    pub workload: &'a str,
    pub variant: &'a str,
    values: HashMap<&'a str, &'a str>,
}

/// `name=value ...`
pub type Reply = Vec<(&'static str, u64)>;

impl<'a> Request<'a> {
    fn parse(line: &'a str) -> Self {
        let mut words = line.split_whitespace();
        Self {
            workload: words.next().expect("a request names its workload"),
            variant: words.next().expect("a request names its variant"),
            values: words
                .map(|word| word.split_once('=').expect("a value is name=value"))
                .collect(),
        }
    }

    pub fn text(&self, name: &str) -> Option<&'a str> {
        self.values.get(name).copied()
    }

    /// Panics if the value is missing or does not fit `N`.
    pub fn number<N: std::str::FromStr>(&self, name: &str) -> N {
        self.text(name)
            .and_then(|text| text.parse().ok())
            .unwrap_or_else(|| panic!("the request needs a number for {name}"))
    }
}

/// Answers requests until the input ends. `None` means an unknown request.
pub fn serve(answer: impl Fn(&Request) -> Option<Reply>) {
    for line in std::io::stdin().lines() {
        let line = line.expect("cannot read a request");
        let reply =
            answer(&Request::parse(&line)).unwrap_or_else(|| panic!("unknown request: {line}"));
        let fields: Vec<_> = reply
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        println!("{}", fields.join(" "));
    }
}

pub fn ns_since(start: Instant) -> u64 {
    start.elapsed().as_nanos() as u64
}
