//! The loops of random programs.

use super::PREDICATES;
use super::program::{REGION, WIDTHS, Writer};

impl Writer {
    /// Statements that may `break` or `continue`, and then the label of the latch.
    fn loop_body(&mut self, depth: u32, latch: &str, exit: &str) {
        self.exits.extend([latch.to_owned(), exit.to_owned()]);
        self.nested(depth);
        self.exits.truncate(self.exits.len() - 2);
        self.jump(latch);
        self.label(latch);
    }

    /// A loop whose counter can index any array.
    pub fn counted_loop(&mut self, depth: u32) {
        let (bits, counts_up) = (self.pick(&WIDTHS), self.random.u32(..4) > 0);
        let (step, mut high) = (
            self.pick(&[1, 1, 1, 2, 3]),
            self.random.u32(2..8).to_string(),
        );
        if self.random.bool() {
            let any = self.read(bits);
            high = self.value(&format!("and i{bits} {any}, 7"));
        }
        let low = self.pick(&["0", "0", "1"]);
        let (start, end, step, predicate) = match (counts_up, step, low) {
            (true, 1, "0") => (low, &*high, 1, self.pick(&["ne", "slt", "ult", "sle"])),
            (true, ..) => (low, &*high, step, self.pick(&["slt", "ult", "sle", "ule"])),
            (false, 1, "0") => (&*high, low, -1, self.pick(&["ne", "ugt", "sgt", "sge"])),
            (false, ..) => (&*high, low, -step, self.pick(&["sgt", "sge"])),
        };
        let counter = self.alloca(&format!("i{bits}"));
        let [header, body, latch, exit] = [(); 4].map(|()| self.name());
        self.emit(&format!("store i{bits} {start}, ptr {counter}"));
        let first = self.pick(&[&header, &header, &header, &body]);
        self.jump(if predicate == "ne" || predicate == "ugt" {
            &header
        } else {
            first
        });
        self.label(&header);
        let current = self.value(&format!("load i{bits}, ptr {counter}"));
        let again = self.value(&format!("icmp {predicate} i{bits} {current}, {end}"));
        self.branch(&again, &body, &exit);
        self.label(&body);
        self.counters.push((counter.clone(), bits));
        self.loop_body(depth, &latch, &exit);
        self.counters.pop();
        let (current, flag) = (
            self.value(&format!("load i{bits}, ptr {counter}")),
            self.pick(&["", "nsw"]),
        );
        let next = self.value(&format!("add {flag} i{bits} {current}, {step}"));
        self.emit(&format!("store i{bits} {next}, ptr {counter}"));
        self.jump(&header);
        self.label(&exit);
    }

    /// A loop with any step and test, whose counter may pass the limits of its type.
    pub fn wrapping_loop(&mut self, depth: u32) {
        let (bits, step) = (
            self.pick(&[8, 8, 16, 32, 64]),
            self.pick(&[1, 1, 1, -1, -1, 2, 3, -4]),
        );
        let start = self.expression(bits, 0);
        let mut distance = self.random.u32(..12).to_string();
        if self.random.bool() {
            let any = self.read(bits);
            distance = self.value(&format!("and i{bits} {any}, 11"));
        }
        let towards = if step > 0 { "add" } else { "sub" };
        let mut end = self.value(&format!("{towards} i{bits} {start}, {distance}"));
        if bits == 8 && self.random.bool() {
            end = self.expression(bits, 0);
        }
        let likely = if step > 0 {
            ["slt", "ult", "sle", "ule"]
        } else {
            ["sgt", "ugt", "sge", "uge"]
        };
        let predicate = self.pick(if bits == 8 { &PREDICATES[1..] } else { &likely });
        let counter = self.alloca(&format!("i{bits}"));
        let [header, body, latch, exit] = [(); 4].map(|()| self.name());
        self.emit(&format!("store i{bits} {start}, ptr {counter}"));
        self.jump(&header);
        self.label(&header);
        let current = self.value(&format!("load i{bits}, ptr {counter}"));
        let again = self.value(&format!("icmp {predicate} i{bits} {current}, {end}"));
        self.branch(&again, &body, &exit);
        self.label(&body);
        self.show_sometimes(&current, bits);
        self.loop_body(depth.min(2), &latch, &exit);
        let flag = self.pick(&["", "", "nsw"]);
        let next = self.value(&format!("add {flag} i{bits} {current}, {step}"));
        self.emit(&format!("store i{bits} {next}, ptr {counter}"));
        self.jump(&header);
        self.label(&exit);
        self.show_sometimes(&current, bits);
    }

    fn show_sometimes(&mut self, value: &str, bits: u32) {
        if self.random.bool() {
            let wide = self.resize(value, bits, 64);
            self.emit(&format!("call void @observe(i64 {wide})"));
        }
    }

    /// A pointer that walks over an array, as the address of a variable.
    pub fn pointer_loop(&mut self, depth: u32) {
        let (bits, start, any) = (self.pick(&WIDTHS), self.region(), self.read(64));
        let count = self.value(&format!("and i64 {any}, {}", REGION * 8 / bits - 1));
        let end = self.value(&format!(
            "getelementptr inbounds i{bits}, ptr {start}, i64 {count}"
        ));
        let (cursor, predicate) = (self.alloca("ptr"), self.pick(&["ne", "ult", "ule"]));
        let [header, body, latch, exit] = [(); 4].map(|()| self.name());
        self.emit(&format!("store ptr {start}, ptr {cursor}"));
        self.jump(&header);
        self.label(&header);
        let current = self.value(&format!("load ptr, ptr {cursor}"));
        let again = self.value(&format!("icmp {predicate} ptr {current}, {end}"));
        self.branch(&again, &body, &exit);
        self.label(&body);
        let outer = self.variables.len();
        self.variables.resize(2 * outer, (current.clone(), bits));
        self.loop_body(depth.min(2), &latch, &exit);
        self.variables.truncate(outer);
        let next = self.value(&format!(
            "getelementptr inbounds i{bits}, ptr {current}, i64 1"
        ));
        self.emit(&format!("store ptr {next}, ptr {cursor}"));
        self.jump(&header);
        self.label(&exit);
    }

    /// A cycle with two entries.
    pub fn tangled_loop(&mut self, depth: u32) {
        let (rounds, test) = (self.alloca("i32"), self.test());
        let [first, second, exit] = [(); 3].map(|()| self.name());
        self.emit(&format!("store i32 0, ptr {rounds}"));
        self.branch(&test, &first, &second);
        self.label(&first);
        self.loop_body(depth.min(2), &second, &exit);
        self.nested(1);
        let done = self.value(&format!("load i32, ptr {rounds}"));
        let next = self.value(&format!("add i32 {done}, 1"));
        self.emit(&format!("store i32 {next}, ptr {rounds}"));
        let again = self.value(&format!("icmp ult i32 {next}, 3"));
        self.branch(&again, &first, &exit);
        self.label(&exit);
    }
}
