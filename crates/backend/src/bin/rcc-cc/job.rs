//! A command that clang's driver would run, and the log in which the driver lists them.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use bstr::{ByteSlice, ByteVec};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
}

impl Job {
    /// Whether this is clang itself at work on a source file, rather than an assembler or a linker.
    pub fn is_front_end(&self) -> bool {
        self.arguments.first().is_some_and(|first| first == "-cc1")
    }

    pub fn has(&self, flag: &str) -> bool {
        self.arguments.iter().any(|argument| argument == flag)
    }

    /// The argument after each `flag`.
    pub fn values(&self, flag: &str) -> impl Iterator<Item = &OsStr> {
        let pairs = self.arguments.array_windows();
        pairs.filter_map(move |[name, value]| (name == flag).then_some(&**value))
    }

    /// The argument after the last `flag`.
    pub fn value(&self, flag: &str) -> Option<&OsStr> {
        self.values(flag).last()
    }

    /// The arguments that are text, as every flag is.
    pub fn words(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.arguments.iter().filter_map(|word| word.to_str())
    }
}

/// Reads the log that `CC_PRINT_OPTIONS` asks for. A job is a run of words, each a space and a quoted
/// string that may hold line breaks. Other lines are remarks.
pub fn parse_log(mut log: &[u8]) -> Option<Vec<Job>> {
    let mut jobs = Vec::new();
    while !log.is_empty() {
        let mut words = Vec::new();
        while let Some(rest) = log.strip_prefix(b" \"") {
            log = rest;
            words.push(take_word(&mut log)?);
        }
        let mut words = words.into_iter();
        jobs.extend(words.next().map(|program| Job {
            program: program.into(),
            arguments: words.collect(),
        }));
        log = log.split_once_str("\n")?.1;
    }
    Some(jobs)
}

/// Takes all up to the closing quote.
fn take_word(text: &mut &[u8]) -> Option<OsString> {
    let mut word = Vec::new();
    loop {
        word.push(match *text.split_off_first()? {
            b'"' => return word.into_os_string().ok(),
            b'\\' => *text.split_off_first()?,
            byte => byte,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::parse_log;

    #[test]
    fn words_keep_their_quotes_and_line_breaks() {
        let log = b"[Logging clang options]\n (in-process)\n \"clang\" \"-cc1\" \"a\n \\\"b\\$\\\\\" \"\"\n \"ld\"\n";
        let jobs = parse_log(log).unwrap();
        assert_eq!(jobs[0].arguments, ["-cc1", "a\n \"b$\\", ""]);
        assert_eq!(jobs[1].program.as_os_str(), "ld");
        assert_eq!(jobs.len(), 2);
    }

    #[test]
    fn a_log_that_is_cut_off_is_no_plan() {
        assert_eq!(parse_log(b" \"clang\" \"-cc"), None);
        assert_eq!(parse_log(b" \"clang\" \"-cc1\""), None);
    }
}
