//! Everyday Rust, on the text of a file. Prints each workload's name, seconds and result.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap, VecDeque};
use std::fmt::Write;
use std::time::Instant;

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec;
use num_bigint::BigUint;
use regex::Regex;
use serde_json::{Value, json};

struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0
    }
}

fn regex_search(text: &str) -> usize {
    let patterns = [
        r"\b[a-z]+[0-9][A-Z]\w+\(",
        r"(?i)(\w+)->(\w+)\s*=\s*(\d+)",
        r"/\*[^*]*\*/",
    ];
    let count = |pattern| Regex::new(pattern).unwrap().captures_iter(text).count();
    patterns.into_iter().map(count).sum()
}

fn regex_build(_: &str) -> usize {
    let build = |number| Regex::new(&format!(r"(?i)\w{{3}}[α-ω]+{number}|\d+foo")).unwrap();
    (0..50).map(|number| build(number).captures_len()).sum()
}

fn json(text: &str) -> usize {
    let record = |(number, line): (usize, &str)| {
        let words: Vec<&str> = line.split(' ').take(4).collect();
        json!({"number": number, "share": number as f64 / 7.0, "line": line, "words": words})
    };
    let records: Vec<Value> = text.lines().take(40_000).enumerate().map(record).collect();
    let printed = serde_json::to_string_pretty(&records).unwrap();
    let parsed: Value = serde_json::from_str(&printed).unwrap();
    parsed.as_array().unwrap().len() + printed.len()
}

fn deflate(text: &str) -> usize {
    compress_to_vec(&text.as_bytes()[..2_000_000], 6).len()
}

fn inflate(text: &str) -> usize {
    let packed = compress_to_vec(&text.as_bytes()[..1_000_000], 1);
    (0..30)
        .map(|_| decompress_to_vec(&packed).unwrap().len())
        .sum()
}

fn big_numbers(_: &str) -> usize {
    let mut factorial = BigUint::from(1u8);
    for factor in 1..20_000u32 {
        factorial *= factor;
    }
    (&factorial * &factorial).to_string().len()
}

fn hash_map(text: &str) -> usize {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let words = text.split(|c: char| !c.is_alphanumeric());
    for word in words.filter(|word| !word.is_empty()) {
        *counts.entry(word).or_default() += 1;
    }
    counts.len()
}

fn tree(_: &str) -> usize {
    let (mut map, mut random) = (BTreeMap::new(), Random(1));
    for step in 0..800_000u64 {
        let key = random.next() % 50_000;
        match step % 3 {
            0 => map.remove(&key),
            _ => map.insert(key, step),
        };
    }
    map.range(100..).count()
}

fn sorting(text: &str) -> usize {
    let mut random = Random(5);
    let mut stable: Vec<u64> = (0..1_500_000).map(|_| random.next()).collect();
    let mut unstable = stable.clone();
    stable.sort();
    unstable.sort_unstable_by_key(|number| number.rotate_left(9));
    let mut lines: Vec<&str> = text.lines().collect();
    lines.sort();
    (stable[7] ^ unstable[9]) as usize ^ lines[99_999].len()
}

fn formatting(_: &str) -> usize {
    let mut table = String::new();
    for row in 0..250_000 {
        let (share, pair) = (f64::from(row) / 3.0, (row, Some("ab")));
        writeln!(table, "{row:>8} {:x} {share:.3} {pair:?}", row * 77).unwrap();
    }
    let share = |line: &str| line.split_whitespace().nth(2)?.parse::<f64>().ok();
    table.lines().filter_map(share).sum::<f64>() as usize
}

fn characters(text: &str) -> usize {
    let shout = |_| {
        let visible = text.chars().filter(|c| !c.is_whitespace());
        let upper: String = visible.flat_map(char::to_uppercase).collect();
        upper.replace("INT", "x").len()
    };
    (0..3).map(shout).sum()
}

fn shortest_paths(_: &str) -> usize {
    const NODES: usize = 20_000;
    let mut random = Random(3);
    let mut edge = || (random.next() as usize % NODES, random.next() % 100);
    let graph: Vec<Vec<_>> = (0..NODES)
        .map(|_| (0..6).map(|_| edge()).collect())
        .collect();
    let mut total = 0;
    for start in 0..15 {
        let mut distances = vec![u64::MAX; NODES];
        let mut nearest = BinaryHeap::from([(Reverse(0), start)]);
        while let Some((Reverse(distance), node)) = nearest.pop() {
            if distance < distances[node] {
                distances[node] = distance;
                let ways = graph[node]
                    .iter()
                    .map(|&(to, length)| (Reverse(distance + length), to));
                nearest.extend(ways.filter(|way| way.0.0 < distances[way.1]));
            }
        }
        let (mut queue, mut is_seen) = (VecDeque::from([start]), vec![false; NODES]);
        while let Some(node) = queue.pop_front() {
            for &(to, _) in &graph[node] {
                if !std::mem::replace(&mut is_seen[to], true) {
                    queue.push_back(to);
                    total += distances[to] as usize;
                }
            }
        }
    }
    total
}

fn iterators(_: &str) -> usize {
    const SIZE: usize = 300;
    let row = |y| (0..SIZE).map(|x| (x * y % 7) as f64).collect();
    let matrix: Vec<Vec<f64>> = (0..SIZE).map(row).collect();
    let mut square = vec![vec![0.0; SIZE]; SIZE];
    for y in (0..4).flat_map(|_| 0..SIZE) {
        for (factor, row) in matrix[y].iter().zip(&matrix) {
            square[y]
                .iter_mut()
                .zip(row)
                .for_each(|(sum, x)| *sum += factor * x);
        }
    }
    let numbers: Vec<u32> = (0..100_000).collect();
    let round = |key: u32| {
        let rises = numbers
            .windows(2)
            .step_by(3)
            .filter(|pair| pair[0] ^ key < pair[1]);
        let sums = numbers
            .chunks(4)
            .map(|chunk| chunk.iter().sum::<u32>() as usize);
        let backwards = numbers.iter().rev().skip(key as usize).enumerate();
        let mixed = backwards.map(|(index, &number)| index ^ number as usize);
        rises.count() + sums.sum::<usize>() + mixed.max().unwrap()
    };
    square[9][8] as usize + (0..300).map(round).sum::<usize>()
}

macro_rules! run {
    ($text:expr; $($workload:ident)*) => {$(
        let workload = std::hint::black_box($workload as fn(&str) -> usize);
        let start = Instant::now();
        let result = workload($text);
        println!("{} {} {result}", stringify!($workload), start.elapsed().as_secs_f64());
    )*};
}

fn main() {
    let text = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
    run!(&text; regex_search regex_build json deflate inflate big_numbers hash_map tree sorting);
    run!(&text; formatting characters shortest_paths iterators);
}
