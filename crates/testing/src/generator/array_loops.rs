//! Random loops over arrays, of the kinds that a vectoriser takes, and of kinds that only look so.
//!
//! Each array lies against one end of its variable, so that an access beyond it is undefined. Some
//! share a variable, at a distance that the input decides.

use std::fmt::Write;

use fastrand::Rng;

use super::pick;

/// The most iterations that `@main` may be asked for.
pub const MAX_TRIPS: i32 = 70;
/// Of each variable: room for the widest element and stride.
const BYTES: u32 = 8 * (4 * MAX_TRIPS as u32 + 40);
const ARRAYS: usize = 4;

/// A module whose entry is `i64 @main(i32 %trips, i32 %choice)`. Its loop is in `@kernel`.
pub fn random_array_loop(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let is_tidy = random.bool();
    let arrays = std::array::from_fn(|number| Array::new(&mut random, number, is_tidy));
    let mut writer = Writer {
        random,
        arrays,
        variables: Vec::new(),
        text: String::new(),
        names: 0,
    };
    for _ in 0..writer.random.usize(1..4) {
        writer.statement(2);
    }
    writer.module()
}

#[derive(Clone, Copy)]
struct Array {
    bits: u32,
    /// In elements.
    stride: i32,
    /// The highest offset from an iteration's own element that is accessed.
    reach: i32,
    variable: usize,
    is_noalias: bool,
}

impl Array {
    fn new(random: &mut Rng, number: usize, is_tidy: bool) -> Self {
        let is_shared = !is_tidy && number < 3;
        Array {
            bits: pick(random, &[8, 16, 32, 32, 64]),
            stride: pick(random, &[1, 1, 1, 1, 1, 1, -1, -1, 2, 2, 3, 4, -2, 0]),
            reach: 0,
            variable: if is_shared && random.bool() {
                0
            } else {
                number
            },
            is_noalias: !is_shared && random.bool(),
        }
    }
}

struct Writer {
    random: Rng,
    arrays: [Array; ARRAYS],
    /// The type and the first value of each `%vN`.
    variables: Vec<(&'static str, String)>,
    text: String,
    names: u32,
}

impl Writer {
    fn line(&mut self, line: String) {
        _ = writeln!(self.text, "  {line}");
    }

    fn fresh(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn value(&mut self, operation: String) -> String {
        let name = format!("%{}", self.fresh());
        self.line(format!("{name} = {operation}"));
        name
    }

    fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        pick(&mut self.random, choices)
    }

    fn resize(&mut self, value: String, from: u32, to: u32) -> String {
        let cast = if from > to {
            "trunc"
        } else {
            self.choose(&["sext", "zext"])
        };
        if from == to {
            value
        } else {
            self.value(format!("{cast} i{from} {value} to i{to}"))
        }
    }

    fn address(&mut self, number: usize, offset: i32) -> String {
        let array = &mut self.arrays[number];
        array.reach = array.reach.max(offset);
        let Array { bits, stride, .. } = *array;
        let flag = self.choose(&["nsw", "nsw", "nsw", ""]);
        let scaled = self.value(format!("mul {flag} i32 %i, {stride}"));
        let index = self.value(format!("add {flag} i32 {scaled}, {offset}"));
        let wide = self.value(format!("sext i32 {index} to i64"));
        self.value(format!(
            "getelementptr inbounds i{bits}, ptr %a{number}, i64 {wide}"
        ))
    }

    fn some_offset(&mut self, number: usize) -> i32 {
        match self.arrays[number].stride.abs() {
            stride @ 2.. => self.random.i32(0..=stride),
            _ => self.choose(&[0, 0, 0, 0, 0, 0, 1, 2, 4, 9]),
        }
    }

    fn load(&mut self) -> String {
        let number = self.random.usize(..ARRAYS);
        let (bits, offset) = (self.arrays[number].bits, self.some_offset(number));
        let address = self.address(number, offset);
        let loaded = self.value(format!("load i{bits}, ptr {address}, align 1"));
        self.resize(loaded, bits, 32)
    }

    fn store(&mut self, number: usize, offset: i32) {
        let (bits, value) = (self.arrays[number].bits, self.expression(3));
        let (value, address) = (self.resize(value, 32, bits), self.address(number, offset));
        self.line(format!("store i{bits} {value}, ptr {address}, align 1"));
    }

    fn leaf(&mut self) -> String {
        match self.random.u32(..16) {
            0 => "%i".to_owned(),
            1 => "%x".to_owned(),
            2 => self
                .choose(&[1, -1, 3, 77, 128, 255, 256, 32767, -32768])
                .to_string(),
            3 => self.carried(),
            _ => self.load(),
        }
    }

    /// An induction or a recurrence.
    fn carried(&mut self) -> String {
        let start = self.choose(&["0", "250", "%x"]);
        self.update("i32", start, |this, old| {
            let step = this.choose(&["1", "7", "-3", "%x"]);
            let narrow = |this: &mut Self, value: &str| {
                let byte = this.value(format!("trunc i32 {value} to i8"));
                this.resize(byte, 8, 32)
            };
            match this.random.u32(..5) {
                0 => this.value(format!("add i32 {old}, {step}")),
                1 => {
                    let sum = this.value(format!("add i32 {old}, {step}"));
                    narrow(this, &sum)
                }
                2 => {
                    let cut = narrow(this, old);
                    this.value(format!("add i32 {cut}, {step}"))
                }
                _ => this.leaf(),
            }
        })
    }

    /// An `i32` that is never poison.
    fn expression(&mut self, depth: u32) -> String {
        if depth == 0 || self.random.u32(..5) == 0 {
            return self.leaf();
        }
        let (left, kind) = (self.expression(depth - 1), self.random.u32(..16));
        let operation = match kind {
            0..=2 => {
                let (op, amount) = (
                    self.choose(&["shl", "lshr", "ashr"]),
                    self.choose(&[1, 2, 7, 8, 15, 17]),
                );
                format!("{op} i32 {left}, {amount}")
            }
            3 => format!(
                "{} i32 {left}, {}",
                self.choose(&["udiv", "urem", "sdiv", "and"]),
                self.choose(&[3, 15, 300])
            ),
            4 => return self.clamped(&left),
            5 => {
                let masked = self.value(format!("and i32 {left}, 15"));
                let address = self.value(format!(
                    "getelementptr inbounds i32, ptr @table, i32 {masked}"
                ));
                format!("load i32, ptr {address}")
            }
            6 => format!(
                "select i1 {}, i32 {left}, i32 {}",
                self.condition(),
                self.leaf()
            ),
            7 => format!(
                "call i32 @llvm.{}.i32(i32 {left}, i32 {})",
                self.choose(&["smin", "smax", "umin", "umax"]),
                self.leaf()
            ),
            8 => format!("zext i1 {} to i32", self.condition()),
            _ => {
                let op = self.choose(&["add", "add", "sub", "mul", "and", "or", "xor"]);
                format!("{op} i32 {left}, {}", self.expression(depth - 1))
            }
        };
        self.value(operation)
    }

    fn clamped(&mut self, left: &str) -> String {
        let operation = format!(
            "{} i32 {left}, {}",
            self.choose(&["add", "sub"]),
            self.load()
        );
        let sum = self.value(operation);
        if self.random.u32(..4) == 0 {
            return self.value(format!("call i32 @llvm.abs.i32(i32 {sum}, i1 false)"));
        }
        let (low, high) = self.choose(&[
            (0, 255),
            (-128, 127),
            (0, 65535),
            (-32768, 32767),
            (-128, 255),
        ]);
        let [is_low, is_high] = [("slt", low), ("sgt", high)]
            .map(|(test, limit)| self.value(format!("icmp {test} i32 {sum}, {limit}")));
        let raised = self.value(format!("select i1 {is_low}, i32 {low}, i32 {sum}"));
        self.value(format!("select i1 {is_high}, i32 {high}, i32 {raised}"))
    }

    fn condition(&mut self) -> String {
        let test = self.choose(&["slt", "sgt", "ult", "uge", "ne"]);
        let operation = format!("icmp {test} i32 {}, {}", self.expression(1), self.leaf());
        self.value(operation)
    }

    /// Gives a new variable the value that `next` computes from its old one, and returns the old one.
    fn update(
        &mut self,
        ty: &'static str,
        start: &str,
        next: impl FnOnce(&mut Self, &str) -> String,
    ) -> String {
        let number = self.variables.len();
        self.variables.push((ty, start.to_owned()));
        let old = self.value(format!("load {ty}, ptr %v{number}"));
        let new = next(self, &old);
        self.line(format!("store {ty} {new}, ptr %v{number}"));
        old
    }

    fn integer_reduction(&mut self) {
        let (ty, bits) = self.choose(&[("i32", 32), ("i32", 32), ("i64", 64), ("i8", 8)]);
        let (term, start) = (self.expression(2), self.choose(&["0", "-7", "100"]));
        let (term, index) = (
            self.resize(term, 32, bits),
            self.resize("%i".to_owned(), 32, bits),
        );
        self.update(ty, start, |this, old| match this.random.u32(..10) {
            0 => this.choose(&[&*term, &index, &index, "11"]).to_owned(),
            1 | 2 => {
                let operation = format!(
                    "select i1 {}, {ty} {}, {ty} {old}",
                    this.condition(),
                    this.choose(&[&*index, "11"])
                );
                this.value(operation)
            }
            3 | 4 => {
                let name = this.choose(&["smin", "smax", "umin", "umax"]);
                this.value(format!(
                    "call {ty} @llvm.{name}.{ty}({ty} {old}, {ty} {term})"
                ))
            }
            kind => {
                let op = this.choose(&["add", "add", "add", "sub", "mul", "and", "or", "xor"]);
                let folded = this.value(format!("{op} {ty} {old}, {term}"));
                if kind == 5 && bits > 8 {
                    this.value(format!("and {ty} {folded}, 1023"))
                } else {
                    folded
                }
            }
        });
    }

    /// An extremum, and where it was met. Only some comparisons agree with the extremum.
    fn argument_of_extremum(&mut self) {
        let term = self.expression(1);
        let (name, tests) = self.choose(&[
            ("smin", ["slt", "sle", "sgt"]),
            ("umax", ["ugt", "uge", "sge"]),
        ]);
        let best = self.update("i32", "100", |this, old| {
            this.value(format!("call i32 @llvm.{name}.i32(i32 {term}, i32 {old})"))
        });
        let test = self.choose(&tests);
        let is_better = self.value(format!("icmp {test} i32 {term}, {best}"));
        self.update("i32", "-1", |this, old| {
            this.value(format!("select i1 {is_better}, i32 %i, i32 {old}"))
        });
    }

    /// Where the order may change, the numbers are small and whole, so that nothing rounds.
    fn float_variable(&mut self) {
        let term = self.expression(1);
        let small = self.value(format!("ashr i32 {term}, 24"));
        let [any, small] = [term, small].map(|it| self.value(format!("sitofp i32 {it} to float")));
        let kind = self.random.u32(..6);
        let old = self.update("float", "3.0", |this, old| {
            let op = this.choose(&["fadd", "fsub"]);
            this.value(match kind {
                0 => format!("{op} reassoc float {old}, 0.25"),
                1 | 2 => format!("{op} float {old}, {any}"),
                3 => format!("call float @llvm.maxnum.f32(float {old}, float {any})"),
                _ => format!("{op} reassoc float {old}, {small}"),
            })
        });
        if kind == 0 {
            let whole = self.value(format!("fptosi float {old} to i32"));
            self.update("i32", "0", |this, sum| {
                this.value(format!("add i32 {sum}, {whole}"))
            });
        }
    }

    /// Runs one of `arms`: the first if `test` holds of an `i1`, or else by the cases of a switch.
    fn branch(&mut self, test: &str, arms: usize, mut arm: impl FnMut(&mut Self, usize)) {
        let labels: Vec<String> = (0..=arms).map(|_| self.fresh()).collect();
        let cases: Vec<String> = (1..arms)
            .map(|case| format!("i32 {case}, label %{}", labels[case]))
            .collect();
        self.line(match arms {
            2 => format!("br i1 {test}, label %{}, label %{}", labels[0], labels[1]),
            _ => format!(
                "switch i32 {test}, label %{} [{}]",
                labels[0],
                cases.join(" ")
            ),
        });
        for (index, label) in labels.iter().enumerate() {
            self.line(format!("{label}:"));
            if index < arms {
                arm(self, index);
                self.line(format!("br label %{}", labels[arms]));
            }
        }
    }

    /// What would trap, or give poison to a branch, but for the condition that it is under.
    fn guarded(&mut self) {
        let (subject, other, divides) = (self.load(), self.load(), self.random.bool());
        let subject = self.value(format!(
            "and i32 {subject}, {}",
            if divides { 3 } else { 63 }
        ));
        let is_safe = self.value(format!(
            "icmp {} i32 {subject}, {}",
            if divides { "ne" } else { "ult" },
            if divides { 0 } else { 32 }
        ));
        self.branch(&is_safe, 2, |this, arm| {
            if arm == 0 {
                let result = this.value(format!(
                    "{} i32 {other}, {subject}",
                    if divides { "udiv" } else { "shl" }
                ));
                let is_odd = this.value(format!("icmp sgt i32 {result}, 9"));
                this.branch(&is_odd, 2, |this, arm| this.statement(arm as u32));
            }
        });
    }

    fn statement(&mut self, depth: u32) {
        let number = self.random.usize(..2);
        let offset = self.some_offset(number);
        match self.random.u32(if depth == 0 { 0..9 } else { 0..17 }) {
            0..=2 => self.store(number, offset),
            3 => (0..self.arrays[number].stride.abs()).for_each(|field| self.store(number, field)),
            4..=7 => self.integer_reduction(),
            8 => self.float_variable(),
            9 => self.guarded(),
            10 => {
                let (test, end) = (self.condition(), self.random.usize(1..3));
                self.branch(&test, 2, |this, arm| {
                    (arm..end).take(1).for_each(|_| this.store(number, offset))
                });
            }
            11 => {
                let subject = self.load();
                let subject = self.value(format!("and i32 {subject}, 3"));
                self.branch(&subject, 3, |this, _| this.statement(0));
            }
            12 if depth == 2 => {
                let (stops, rest) = (self.value("icmp eq i32 %i, %x".to_owned()), self.fresh());
                self.line(format!(
                    "br i1 {stops}, label %done, label %{rest}\n{rest}:"
                ));
            }
            14 => self.argument_of_extremum(),
            13 => {
                let (term, old) = (
                    self.expression(1),
                    self.value("load i32, ptr %total, align 1".to_owned()),
                );
                let new = self.value(format!("add i32 {old}, {term}"));
                self.line(format!("store i32 {new}, ptr %total, align 1"));
            }
            _ => {
                let (test, has_else) = (self.condition(), self.random.bool());
                self.branch(&test, 2, |this, arm| {
                    if arm == 0 || has_else {
                        this.statement(depth - 1);
                    }
                });
            }
        }
    }

    fn kernel(&mut self, trips: &str) -> String {
        let body = std::mem::take(&mut self.text);
        let mut result = "0".to_owned();
        let mut locals = String::new();
        for (number, (ty, start)) in self.variables.clone().into_iter().enumerate() {
            locals +=
                &format!("  %v{number} = alloca {ty}\n  store {ty} {start}, ptr %v{number}\n");
            let ty = if ty == "float" { "i32" } else { ty };
            let last = self.value(format!("load {ty}, ptr %v{number}"));
            let wide = if ty == "i64" {
                last
            } else {
                self.value(format!("zext {ty} {last} to i64"))
            };
            let scaled = self.value(format!("mul i64 {result}, 31"));
            result = self.value(format!("add i64 {scaled}, {wide}"));
        }
        let parameter = |(number, array): (usize, &Array)| {
            format!(
                "ptr {} %a{number}, ",
                if array.is_noalias { "noalias" } else { "" }
            )
        };
        let parameters: String = self.arrays.iter().enumerate().map(parameter).collect();
        let summary = std::mem::take(&mut self.text);
        format!(
            "define i64 @kernel({parameters}ptr %total, i32 %n, i32 %x) {{\nentry:\n{locals}  br label %test\n\
             test:\n  %i = phi i32 [0, %entry], [%next, %step]\n  %more = icmp slt i32 %i, {trips}\n  \
             br i1 %more, label %body, label %done\nbody:\n{body}  br label %step\n\
             step:\n  %next = add nsw i32 %i, 1\n  br label %test\ndone:\n{summary}  ret i64 {result}\n}}\n"
        )
    }

    /// The pointer to an array's first element.
    fn place(&mut self, array: Array, trips: &str) -> String {
        let size = array.bits as i32 / 8;
        let last = self.value(format!("add i32 {trips}, -1"));
        let mut span = self.value(format!("mul i32 {last}, {}", array.stride.abs() * size));
        let below = if array.stride < 0 {
            span.clone()
        } else {
            "0".to_owned()
        };
        if !array.is_noalias && self.random.bool() {
            let shift = self.value("and i32 %x, 63".to_owned());
            span = self.value(format!("add i32 {span}, {shift}"));
        }
        let lowest = match self.random.u32(..4) {
            0 => "0".to_owned(),
            _ => self.value(format!(
                "sub i32 {}, {span}",
                BYTES as i32 - (array.reach + 1) * size
            )),
        };
        let first = self.value(format!("add i32 {lowest}, {below}"));
        self.value(format!(
            "getelementptr i8, ptr @g{}, i32 {first}",
            array.variable
        ))
    }

    fn module(mut self) -> String {
        let trips = self.choose(&["%n", "%n", "%n", "%n", "32", "37"]);
        let mut text =
            "target triple = \"x86_64-unknown-linux-gnu\"\n".to_owned() + &self.kernel(trips);
        for name in ["g0", "g1", "g2", "g3", "table"] {
            let (kind, length) = if name == "table" {
                ("constant", 64)
            } else {
                ("global", BYTES)
            };
            let mut byte = |_| {
                format!(
                    "\\{:02X}",
                    if self.random.bool() {
                        self.random.u8(..)
                    } else {
                        self.choose(&[0, 0, 1, 127, 128, 255])
                    }
                )
            };
            let bytes: String = (0..length).map(&mut byte).collect();
            text += &format!("@{name} = {kind} [{length} x i8] c\"{bytes}\", align 8\n");
        }
        let pointers = self.arrays.map(|array| self.place(array, trips));
        let total = match self.arrays[0].is_noalias || self.random.bool() {
            true => "@total".to_owned(),
            false => format!("getelementptr (i8, ptr @g0, i32 {})", BYTES - 24),
        };
        let (places, pointers) = (self.text, pointers.join(", ptr "));
        text + &format!(
            "@total = global i32 5\ndefine i64 @main(i32 %n, i32 %x) {{\n{places}  \
             %result = call i64 @kernel(ptr {pointers}, ptr {total}, i32 %n, i32 %x) noinline\n  ret i64 %result\n}}\n"
        )
    }
}
