//! A scalar or vector type, and its spellings.

use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    /// A float's name; `None` for an integer.
    pub float: Option<&'static str>,
    pub bits: u32,
    /// 0 for a scalar.
    pub lanes: u32,
}

pub const HALF: Shape = float("half", 16);
pub const BFLOAT: Shape = float("bfloat", 16);
pub const SINGLE: Shape = float("float", 32);
pub const DOUBLE: Shape = float("double", 64);
pub const X87: Shape = float("x86_fp80", 80);
pub const QUAD: Shape = float("fp128", 128);

const fn float(name: &'static str, bits: u32) -> Shape {
    Shape {
        float: Some(name),
        bits,
        lanes: 0,
    }
}

pub const fn int(bits: u32) -> Shape {
    Shape {
        float: None,
        bits,
        lanes: 0,
    }
}

impl Shape {
    pub const fn times(self, lanes: u32) -> Shape {
        Shape { lanes, ..self }
    }

    pub fn scalar(self) -> Shape {
        self.times(0)
    }

    /// Integers of `bits` bits, in as many lanes.
    pub fn ints(self, bits: u32) -> Shape {
        int(bits).times(self.lanes)
    }

    pub fn total_bits(self) -> u32 {
        self.bits * self.lanes.max(1)
    }

    /// `value` in each lane.
    pub fn splat(self, value: impl fmt::Display) -> String {
        match self.lanes {
            0 => value.to_string(),
            _ => format!("splat ({} {value})", self.scalar()),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.lanes, self.float) {
            (0, Some(name)) => f.write_str(name),
            (0, None) => write!(f, "i{}", self.bits),
            (lanes, _) => write!(f, "<{lanes} x {}>", self.scalar()),
        }
    }
}
