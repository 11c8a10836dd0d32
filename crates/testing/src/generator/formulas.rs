//! Small expressions of two narrow integers, `%x` and `%y`, on which every input can be tried.

use std::fmt::Write;
use std::rc::Rc;

use fastrand::Rng;

use super::{PREDICATES, pick};

/// Those that start with `llvm.` are intrinsics.
#[rustfmt::skip]
const OPERATIONS: [&str; 34] = [
    "add", "sub", "mul", "shl", "lshr", "ashr", "and", "or", "xor", "udiv", "sdiv", "urem", "srem",
    "add nsw", "add nuw", "sub nsw", "sub nuw", "mul nsw", "mul nuw", "shl nsw", "shl nuw",
    "lshr exact", "ashr exact", "udiv exact", "sdiv exact", "or disjoint",
    "llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax",
    "llvm.sadd.sat", "llvm.uadd.sat", "llvm.ssub.sat", "llvm.usub.sat",
];
/// How many of them, from the start, are the commonest in real code.
const COMMON: usize = 9;

#[derive(Clone)]
pub struct Formula {
    bits: u32,
    node: Rc<Node>,
}

enum Node {
    Leaf(String),
    /// Instructions, in which `{0}` and so on stand for the operands and `{}` for the result.
    Operation(String, Vec<Formula>),
}

impl Formula {
    fn leaf(bits: u32, text: impl ToString) -> Self {
        let node = Rc::new(Node::Leaf(text.to_string()));
        Formula { bits, node }
    }

    fn new(bits: u32, template: String, operands: &[&Formula]) -> Self {
        let operands = operands.iter().map(|&operand| operand.clone()).collect();
        let node = Rc::new(Node::Operation(template, operands));
        Formula { bits, node }
    }

    fn binary(operation: &str, left: &Formula, right: &Formula) -> Self {
        let bits = left.bits;
        let template = match operation.starts_with("llvm.") {
            true => format!("{{}} = call i{bits} @{operation}(i{bits} {{0}}, i{bits} {{1}})"),
            false => format!("{{}} = {operation} i{bits} {{0}}, {{1}}"),
        };
        Formula::new(bits, template, &[left, right])
    }

    fn comparison(predicate: &str, left: &Formula, right: &Formula) -> Self {
        let template = format!("{{}} = icmp {predicate} i{} {{0}}, {{1}}", left.bits);
        Formula::new(1, template, &[left, right])
    }

    /// A function of two integers of `input_bits` bits that returns this.
    pub fn define(&self, name: &str, input_bits: u32) -> String {
        let (bits, mut body) = (self.bits, String::new());
        let result = self.write(&mut body, &mut Vec::new());
        format!(
            "define i{bits} @{name}(i{input_bits} %x, i{input_bits} %y) {{\n{body}  ret i{bits} {result}\n}}\n"
        )
    }

    /// Returns the value's name. A formula that is used twice is written once.
    fn write(&self, body: &mut String, written: &mut Vec<Rc<Node>>) -> String {
        let (template, operands) = match &*self.node {
            Node::Leaf(text) => return text.clone(),
            Node::Operation(template, operands) => (template, operands),
        };
        if let Some(number) = written.iter().position(|node| Rc::ptr_eq(node, &self.node)) {
            return format!("%v{number}");
        }
        let mut line = template.clone();
        for (index, operand) in operands.iter().enumerate() {
            line = line.replace(&format!("{{{index}}}"), &operand.write(body, written));
        }
        let name = format!("%v{}", written.len());
        written.push(Rc::clone(&self.node));
        writeln!(body, "  {}", line.replace("{}", &name)).expect("a string takes any text");
        name
    }
}

/// Every operation or comparison of an operation and a leaf, with every constant.
pub fn all_pairs(bits: u32) -> impl Iterator<Item = Formula> {
    let mut leaves = vec![Formula::leaf(bits, "%x"), Formula::leaf(bits, "%y")];
    leaves.extend((0..1 << bits).map(|constant| Formula::leaf(bits, constant)));
    let x = leaves[0].clone();
    let with_each_leaf = move |value: Formula| {
        let orders =
            |leaf: &Formula| [[value.clone(), leaf.clone()], [leaf.clone(), value.clone()]];
        leaves.iter().flat_map(orders).collect::<Vec<_>>()
    };
    let operations =
        |[left, right]: &[Formula; 2]| OPERATIONS.map(|name| Formula::binary(name, left, right));
    let inner: Vec<Formula> = with_each_leaf(x)
        .iter()
        .skip(1)
        .flat_map(operations)
        .collect();
    inner
        .into_iter()
        .flat_map(with_each_leaf)
        .flat_map(move |pair| {
            let comparisons = PREDICATES.map(|name| Formula::comparison(name, &pair[0], &pair[1]));
            operations(&pair).into_iter().chain(comparisons)
        })
}

/// A deeper formula, with casts, selects and shared parts.
pub fn random_formula(seed: u64, input_bits: u32) -> Formula {
    let mut generator = Generator {
        random: Rng::with_seed(seed),
        input_bits,
        made: Vec::new(),
    };
    let bits = pick(
        &mut generator.random,
        &[1, input_bits, input_bits, 2 * input_bits],
    );
    let depth = generator.random.u32(2..=3);
    generator.operation(bits, depth)
}

struct Generator {
    random: Rng,
    input_bits: u32,
    made: Vec<Formula>,
}

impl Generator {
    fn formula(&mut self, bits: u32, depth: u32) -> Formula {
        let earlier: Vec<Formula> = self
            .made
            .iter()
            .filter(|x| x.bits == bits)
            .cloned()
            .collect();
        let formula = match self.random.u32(..10) {
            0 | 1 if !earlier.is_empty() => return pick(&mut self.random, &earlier),
            2..=4 if bits > 1 => self.leaf(bits),
            _ if depth == 0 => self.leaf(bits),
            _ => self.operation(bits, depth),
        };
        self.made.push(formula.clone());
        formula
    }

    fn leaf(&mut self, bits: u32) -> Formula {
        let input = Formula::leaf(self.input_bits, pick(&mut self.random, &["%x", "%x", "%y"]));
        match self.random.u32(..8) {
            0 => Formula::leaf(bits, pick(&mut self.random, &[0, 1, -1])),
            1 | 2 => Formula::leaf(bits, self.random.u32(..1 << bits)),
            _ => self.resized(input, bits),
        }
    }

    fn resized(&mut self, value: Formula, bits: u32) -> Formula {
        let casts = match value.bits.cmp(&bits) {
            std::cmp::Ordering::Equal => return value,
            std::cmp::Ordering::Less => ["zext", "zext", "sext", "sext", "zext nneg"],
            std::cmp::Ordering::Greater => ["trunc", "trunc", "trunc", "trunc nuw", "trunc nsw"],
        };
        let cast = pick(&mut self.random, &casts);
        Formula::new(
            bits,
            format!("{{}} = {cast} i{} {{0}} to i{bits}", value.bits),
            &[&value],
        )
    }

    fn operation(&mut self, bits: u32, depth: u32) -> Formula {
        let (own, depth) = (self.input_bits, depth - 1);
        let other_bits = pick(&mut self.random, &[own, own, own, own, 1, own + 1, 2 * own]);
        match self.random.u32(..20) {
            0..=9 if bits == 1 => {
                let (left, right) = (
                    self.formula(other_bits, depth),
                    self.formula(other_bits, depth),
                );
                let flag = if self.random.u32(..12) == 0 {
                    "samesign "
                } else {
                    ""
                };
                let predicate = format!("{flag}{}", pick(&mut self.random, &PREDICATES));
                Formula::comparison(&predicate, &left, &right)
            }
            10..=12 => {
                let test = self.formula(1, depth.max(1));
                let (left, right) = (self.formula(bits, depth), self.formula(bits, depth));
                let template = format!("{{}} = select i1 {{0}}, i{bits} {{1}}, i{bits} {{2}}");
                Formula::new(bits, template, &[&test, &left, &right])
            }
            13 | 14 => {
                let value = self.formula(other_bits, depth.max(1));
                self.resized(value, bits)
            }
            15 => self.intrinsic(bits, depth),
            kind => {
                let choices = if kind % 3 == 0 {
                    &OPERATIONS
                } else {
                    &OPERATIONS[..COMMON]
                };
                let (left, right) = (self.formula(bits, depth), self.formula(bits, depth));
                Formula::binary(pick(&mut self.random, choices), &left, &right)
            }
        }
    }

    fn intrinsic(&mut self, bits: u32, depth: u32) -> Formula {
        #[rustfmt::skip]
        const TEMPLATES: [&str; 12] = [
            "{} = call T @llvm.abs(T {0}, i1 false)", "{} = call T @llvm.abs(T {0}, i1 true)",
            "{} = call T @llvm.ctlz(T {0}, i1 false)", "{} = call T @llvm.cttz(T {0}, i1 true)",
            "{} = call T @llvm.ctpop(T {0})", "{} = call T @llvm.bitreverse(T {0})",
            "{} = call T @llvm.fshl(T {0}, T {1}, T {2})", "{} = call T @llvm.fshr(T {0}, T {0}, T {1})",
            "{} = freeze T {0}",
            "{}.p = call { T, i1 } @llvm.sadd.with.overflow(T {0}, T {1})\n  {} = extractvalue { T, i1 } {}.p, 0",
            "{}.p = call { T, i1 } @llvm.usub.with.overflow(T {0}, T {1})\n  {}.o = extractvalue { T, i1 } {}.p, 1\n  {} = select i1 {}.o, T {2}, T {0}",
            "{}.p = call { T, i1 } @llvm.smul.with.overflow(T {0}, T {1})\n  {}.o = extractvalue { T, i1 } {}.p, 1\n  {} = select i1 {}.o, T {2}, T {0}",
        ];
        let template = pick(&mut self.random, &TEMPLATES).replace('T', &format!("i{bits}"));
        let count = (0..3)
            .filter(|index| template.contains(&format!("{{{index}}}")))
            .count();
        let operands: Vec<Formula> = (0..count).map(|_| self.formula(bits, depth)).collect();
        Formula::new(bits, template, &operands.iter().collect::<Vec<_>>())
    }
}
