//! The expressions and addresses of random programs. Each returns the name of its value.

use fastrand::Rng;

use super::PREDICATES;
use super::program::{REGION, WIDTHS, Writer};

impl Writer {
    /// Writes something, now and then just as it was written a little earlier, so that there are
    /// common subexpressions and related conditions.
    fn repeatably(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let recent = self.recent[self.recent.len().saturating_sub(4)..].to_vec();
        let is_repeat = !recent.is_empty() && self.random.u32(..3) == 0;
        let seed = if is_repeat {
            self.pick(&recent)
        } else {
            self.random.u64(..)
        };
        self.recent.push(seed);
        let outer = std::mem::replace(&mut self.random, Rng::with_seed(seed));
        let name = write(self);
        self.random = outer;
        name
    }

    pub fn constant(&mut self, bits: u32) -> String {
        let (least, power) = (1u64 << (bits - 1), 1u64 << self.random.u32(..bits));
        let (small, any) = (self.random.u64(..10), self.random.u64(..));
        let choices = [
            0,
            1,
            small,
            small,
            small,
            u64::MAX,
            least,
            least - 1,
            power,
            power - 1,
            any,
        ];
        rcc_ir::sign_extend(self.pick(&choices), bits).to_string()
    }

    pub fn computed(&mut self, bits: u32) -> String {
        self.repeatably(|writer| writer.expression(bits, 2))
    }

    pub fn expression(&mut self, bits: u32, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return if self.random.u32(..3) == 0 {
                self.constant(bits)
            } else {
                self.read(bits)
            };
        };
        match self.random.u32(..24) {
            0..=2 => self.read(bits),
            3 => self.constant(bits),
            4 | 5 => self.shift_or_divide(bits, depth),
            6 | 7 => {
                let test = self.condition(depth);
                let [left, right] = [(); 2].map(|()| self.expression(bits, depth));
                self.value(&format!(
                    "select i1 {test}, i{bits} {left}, i{bits} {right}"
                ))
            }
            8 => {
                let test = self.condition(depth);
                self.resize(&test, 1, bits)
            }
            9 | 10 => {
                let other = self.pick(&WIDTHS);
                let value = self.expression(other, depth + 1);
                self.resize(&value, other, bits)
            }
            11 => {
                let [left, right] = [(); 2].map(|()| self.expression(bits, depth));
                let name = self.pick(&["smin", "smax", "umin", "umax", "usub.sat"]);
                self.value(&format!(
                    "call i{bits} @llvm.{name}(i{bits} {left}, i{bits} {right})"
                ))
            }
            12 => self.through_floats(bits, depth),
            13 => self.through_vector(bits),
            _ => {
                let [left, right] = [(); 2].map(|()| self.expression(bits, depth));
                let choices = ["add", "add", "sub", "mul", "and", "or", "xor"];
                let flagged = ["add nsw", "sub nsw", "mul nsw", "add nuw"];
                let is_flagged = bits >= 32 && self.random.u32(..12) == 0;
                let operation = self.pick(if is_flagged { &flagged[..] } else { &choices });
                self.value(&format!("{operation} i{bits} {left}, {right}"))
            }
        }
    }

    fn shift_or_divide(&mut self, bits: u32, depth: u32) -> String {
        let operation = self.pick(&[
            "shl", "lshr", "ashr", "shl", "lshr", "udiv", "sdiv", "urem", "srem",
        ]);
        let (left, mut right) = (
            self.expression(bits, depth),
            self.random.u32(1..bits).to_string(),
        );
        if self.random.u32(..3) == 0 {
            let any = self.expression(bits, depth);
            let low = self.value(&format!("and i{bits} {any}, 6"));
            right = self.value(&format!("add i{bits} {low}, 1"));
        }
        self.value(&format!("{operation} i{bits} {left}, {right}"))
    }

    fn through_floats(&mut self, bits: u32, depth: u32) -> String {
        let ty = self.pick(&["float", "double"]);
        let [left, right, limit] = [(); 3].map(|()| {
            let whole = self.expression(32, depth);
            let converted = self.value(&format!("sitofp i32 {whole} to {ty}"));
            self.pick(&[&converted, &converted, "0.0", "-0.0", "1.0", "-1.0", "0.5"])
                .to_owned()
        });
        let operation = self.pick(&["fadd", "fsub", "fmul", "fdiv"]);
        let result = self.value(&format!("{operation} {ty} {left}, {right}"));
        let predicate = self.pick(rcc_ir::FloatPredicate::ALL).keyword();
        let test = self.value(&format!("fcmp {predicate} {ty} {result}, {limit}"));
        self.resize(&test, 1, bits)
    }

    fn through_vector(&mut self, bits: u32) -> String {
        let (region, lane, element) = (self.region(), self.random.u32(..4), self.read(32));
        let loaded = self.value(&format!("load <4 x i32>, ptr {region}, align 8"));
        let changed = self.value(&format!(
            "insertelement <4 x i32> {loaded}, i32 {element}, i32 {lane}"
        ));
        let mask = [(); 4]
            .map(|()| format!("i32 {}", self.random.u32(..8)))
            .join(", ");
        let mixed = self.value(&format!(
            "shufflevector <4 x i32> {loaded}, <4 x i32> {changed}, <4 x i32> <{mask}>"
        ));
        let sum = self.value(&format!("add <4 x i32> {mixed}, {changed}"));
        let lane = self.random.u32(..4);
        let result = self.value(&format!("extractelement <4 x i32> {sum}, i32 {lane}"));
        self.resize(&result, 32, bits)
    }

    pub fn resize(&mut self, value: &str, from: u32, to: u32) -> String {
        let cast = match from.cmp(&to) {
            std::cmp::Ordering::Equal => return value.to_owned(),
            std::cmp::Ordering::Greater => "trunc",
            std::cmp::Ordering::Less => self.pick(&["zext", "sext"]),
        };
        self.value(&format!("{cast} i{from} {value} to i{to}"))
    }

    pub fn test(&mut self) -> String {
        self.repeatably(|writer| writer.condition(1))
    }

    fn condition(&mut self, depth: u32) -> String {
        if depth > 0 && self.random.u32(..4) == 0 {
            let [left, right] = [(); 2].map(|()| self.condition(depth - 1));
            return self.either_or_both(&left, &right);
        }
        let bits = self.pick(&WIDTHS);
        let left = self.repeatably(|writer| writer.expression(bits, depth));
        let (right, predicate) = (self.expression(bits, 0), self.pick(&PREDICATES));
        self.value(&format!("icmp {predicate} i{bits} {left}, {right}"))
    }

    fn either_or_both(&mut self, left: &str, right: &str) -> String {
        let instruction = match self.random.u32(..4) {
            0 => format!("and i1 {left}, {right}"),
            1 => format!("or i1 {left}, {right}"),
            2 => format!("select i1 {left}, i1 {right}, i1 false"),
            _ => format!("select i1 {left}, i1 true, i1 {right}"),
        };
        self.value(&instruction)
    }

    /// A load from a variable, a counter or an array.
    pub fn read(&mut self, bits: u32) -> String {
        let (address, width) = match self.random.u32(..10) {
            0..=2 if !self.counters.is_empty() => self.pick(&self.counters.clone()),
            3 | 4 => {
                let (region, width) = (self.region(), self.pick(&[bits, 32]));
                (self.element(&region, width), width)
            }
            5 => (self.element("@table", bits), bits),
            _ => self.pick(&self.variables.clone()),
        };
        let loaded = self.value(&format!("load i{width}, ptr {address}"));
        self.resize(&loaded, width, bits)
    }

    /// The start of an array that may be written.
    pub fn region(&mut self) -> String {
        let regions = self.regions.clone();
        let (first, second) = (self.pick(&regions), self.pick(&regions));
        if self.random.u32(..10) > 0 {
            return first;
        }
        let test = self.value("icmp slt i32 %a, %b");
        self.value(&format!("select i1 {test}, ptr {first}, ptr {second}"))
    }

    /// The address of an integer in the array at `region`.
    pub fn element(&mut self, region: &str, bits: u32) -> String {
        let count = REGION * 8 / bits;
        let index = match self.random.u32(..6) {
            0..=3 if count >= 8 && !self.counters.is_empty() => {
                let (counter, width) = self.pick(&self.counters.clone());
                let loaded = self.value(&format!("load i{width}, ptr {counter}"));
                let (wide, offset) = (
                    self.resize(&loaded, width, 64),
                    self.random.u32(..=count - 8),
                );
                self.value(&format!("add nsw i64 {wide}, {offset}"))
            }
            4 => {
                let any = self.read(64);
                self.value(&format!("and i64 {any}, {}", count - 1))
            }
            _ => self.random.u32(..count.min(6)).to_string(),
        };
        let flags = self.pick(&["", "inbounds", "inbounds", "inbounds nuw"]);
        self.value(&format!(
            "getelementptr {flags} i{bits}, ptr {region}, i64 {index}"
        ))
    }
}
