//! The statements of random programs.

use super::program::{REGION, WIDTHS, Writer};

impl Writer {
    pub fn statements(&mut self, count: u32, depth: u32) {
        for _ in 0..count {
            self.statement(depth);
        }
    }

    /// The statements within a compound one.
    pub fn nested(&mut self, depth: u32) {
        let count = self.pick(&[1, 1, 1, 2, 2, 3]);
        self.statements(count, depth - 1);
    }

    fn statement(&mut self, depth: u32) {
        let is_simple = depth == 0 || self.is_full();
        match self.random.u32(..if is_simple { 16 } else { 37 }) {
            0..=3 => self.assign(),
            4..=5 => self.update(),
            6..=9 => self.store_element(),
            10 => self.move_bytes(),
            11 => {
                let value = self.computed(64);
                self.emit(&format!("call void @observe(i64 {value})"));
            }
            12..=14 => self.call(),
            15 => self.leave_early(),
            16..=19 => self.conditional(depth),
            20..=25 => self.counted_loop(depth),
            26 | 27 => self.switch(depth),
            28 => self.try_block(depth),
            29..=32 => self.wrapping_loop(depth),
            33 | 34 => self.pointer_loop(depth),
            35 => self.tangled_loop(depth),
            _ => self.scope(depth),
        }
    }

    fn assign(&mut self) {
        let (address, bits) = self.pick(&self.variables.clone());
        let value = self.computed(bits);
        self.debug_record("value", &format!("i{bits} {value}"));
        self.emit(&format!("store i{bits} {value}, ptr {address}"));
    }

    /// In a loop, this makes a reduction or an induction.
    fn update(&mut self) {
        let (address, bits) = self.pick(&self.variables.clone());
        let (old, term) = (
            self.value(&format!("load i{bits}, ptr {address}")),
            self.expression(bits, 0),
        );
        let operation = self.pick(&["add", "add", "add", "sub", "mul", "xor"]);
        let new = self.value(&format!("{operation} i{bits} {old}, {term}"));
        self.emit(&format!("store i{bits} {new}, ptr {address}"));
    }

    fn store_element(&mut self) {
        let (region, bits, depth) = (self.region(), self.pick(&WIDTHS), self.pick(&[0, 0, 1, 2]));
        let (value, address) = (self.expression(bits, depth), self.element(&region, bits));
        self.emit(&format!("store i{bits} {value}, ptr {address}"));
    }

    pub fn initialise(&mut self, region: &str) {
        if self.random.bool() {
            let byte = self.constant(8);
            return self.emit(&format!(
                "call void @llvm.memset(ptr {region}, i8 {byte}, i64 {REGION}, i1 false)"
            ));
        }
        let source = self.region();
        self.emit(&format!(
            "call void @llvm.memcpy(ptr {region}, ptr {source}, i64 {REGION}, i1 false)"
        ));
    }

    fn move_bytes(&mut self) {
        let size = self.pick(&[1, 3, 4, 8, 8, 12, 16, REGION]);
        let regions = [(); 2].map(|()| self.pick(&self.regions.clone()));
        let [to, from] = regions.each_ref().map(|region| {
            let offset = self.random.u32(..=REGION - size) & self.pick(&[!0, !3, !7]);
            self.value(&format!(
                "getelementptr inbounds i8, ptr {region}, i64 {offset}"
            ))
        });
        let may_overlap = regions[0] == regions[1] || regions.iter().any(|region| region == "%p");
        let (name, source) = match self.random.u32(..3) {
            0 => ("memset", format!("i8 {}", self.expression(8, 0))),
            _ if may_overlap => ("memmove", format!("ptr {from}")),
            _ => ("memcpy", format!("ptr {from}")),
        };
        self.emit(&format!(
            "call void @llvm.{name}(ptr {to}, {source}, i64 {size}, i1 false)"
        ));
    }

    fn call(&mut self) {
        let ([a, b], region) = ([(); 2].map(|()| self.expression(32, 0)), self.region());
        match self.random.u32(..6) {
            0 => self.emit(&format!("call void @scribble(ptr {region})")),
            1.. if !self.callees.is_empty() && self.random.u32(..5) > 0 => {
                let callee = self.pick(&self.callees.clone());
                let result = self.name();
                let call = format!(
                    "i32 @{}(i32 {a}, i32 {b}, {} {region})",
                    callee.name, callee.pointer
                );
                self.throwing_call(&format!("{result} = "), &call);
                let (address, bits) = self.pick(&self.variables.clone());
                let result = self.resize(&result, 32, bits);
                self.emit(&format!("store i{bits} {result}, ptr {address}"));
            }
            _ if self.landing_pad.is_some() || self.random.u32(..4) == 0 => {
                self.throwing_call("", &format!("void @may_throw(i32 {a})"));
            }
            _ => self.update(),
        }
    }

    fn throwing_call(&mut self, assignment: &str, call: &str) {
        let Some(pad) = self.landing_pad.clone() else {
            return self.emit(&format!("{assignment}call {call}"));
        };
        let next = self.name();
        self.emit(&format!(
            "{assignment}invoke {call} to label {next} unwind label {pad}"
        ));
        self.label(&next);
    }

    /// A conditional `break`, `continue` or `return`.
    fn leave_early(&mut self) {
        let (test, leave, stay) = (self.test(), self.name(), self.name());
        self.branch(&test, &leave, &stay);
        self.label(&leave);
        if self.exits.is_empty() || self.random.u32(..5) == 0 {
            self.finish();
        } else {
            let exit = self.pick(&self.exits.clone());
            self.jump(&exit);
        }
        self.label(&stay);
    }

    fn conditional(&mut self, depth: u32) {
        let [first, second, join] = [(); 3].map(|()| self.name());
        if self.random.u32(..3) == 0 {
            let (test, further) = (self.test(), self.name());
            let decided = self.pick(&[&first, &second]);
            self.branch(&test, decided, &further);
            self.label(&further);
        }
        let test = self.test();
        self.branch(&test, &first, &second);
        for (label, has_body) in [(first, true), (second, self.random.bool())] {
            self.label(&label);
            if has_body {
                self.nested(depth);
            }
            self.jump(&join);
        }
        self.label(&join);
    }

    fn switch(&mut self, depth: u32) {
        let bits = self.pick(&WIDTHS);
        let (any, mask) = (self.read(bits), self.pick(&[3, 7, 7, 15, -1]));
        let value = self.value(&format!("and i{bits} {any}, {mask}"));
        let arms: Vec<String> = (0..self.random.u32(2..7)).map(|_| self.name()).collect();
        let (join, mut case, mut cases) = (self.name(), self.random.i32(-2..1), String::new());
        for _ in 0..self.random.u32(1..9) {
            case += self.pick(&[1, 1, 1, 2]);
            cases += &format!(" i{bits} {case}, label {}", self.pick(&arms));
        }
        self.emit(&format!(
            "switch i{bits} {value}, label {} [{cases} ]",
            arms[0]
        ));
        let (is_table, (address, width)) = (self.random.bool(), self.pick(&self.variables.clone()));
        for (index, arm) in arms.iter().enumerate() {
            self.label(arm);
            if is_table {
                let constant = self.constant(width);
                self.emit(&format!("store i{width} {constant}, ptr {address}"));
            } else {
                self.statement(depth.min(2) - 1);
            }
            let falls_through = !is_table && self.random.u32(..4) == 0;
            self.jump(
                arms.get(index + 1)
                    .filter(|_| falls_through)
                    .unwrap_or(&join),
            );
        }
        self.label(&join);
    }

    fn try_block(&mut self, depth: u32) {
        let (pad, join, catches) = (self.name(), self.name(), self.random.u32(..3) > 0);
        let outer = self.landing_pad.replace(pad.clone());
        self.call();
        self.nested(depth);
        self.call();
        self.landing_pad = outer;
        self.jump(&join);
        self.label(&pad);
        let clause = if catches { "catch ptr null" } else { "cleanup" };
        let exception = self.value(&format!("landingpad {{ ptr, i32 }} {clause}"));
        self.statement(0);
        if catches {
            self.jump(&join);
        } else {
            self.emit(&format!("resume {{ ptr, i32 }} {exception}"));
        }
        self.label(&join);
    }

    /// A block with an array of its own.
    fn scope(&mut self, depth: u32) {
        let region = self.local_region();
        self.emit(&format!("call void @llvm.lifetime.start(ptr {region})"));
        self.initialise(&region);
        self.regions.extend([region.clone(), region.clone()]);
        self.nested(depth);
        self.nested(depth);
        self.regions.truncate(self.regions.len() - 2);
        self.emit(&format!("call void @llvm.lifetime.end(ptr {region})"));
    }
}
