//! Shows expressions much as LLVM does.

use std::fmt::{self, Display};

use super::*;

/// `%name`, or the value's number where it has no name.
pub fn value_name(function: &Function, value: Value) -> impl Display + '_ {
    fmt::from_fn(
        move |f| match (function.as_signed(value), function.value_names.get(&value)) {
            (Some(number), _) => write!(f, "{number}"),
            (_, Some(name)) => write!(f, "%{name}"),
            _ => write!(f, "%{value}"),
        },
    )
}

/// `%name`, or the block's number where it has no name.
pub fn block_name(function: &Function, block: Block) -> impl Display + '_ {
    fmt::from_fn(move |f| match function.block_names.get(&block) {
        Some(name) => write!(f, "%{name}"),
        None => write!(f, "%{block}"),
    })
}

impl ScalarEvolution<'_> {
    pub fn display(&self, scev: Scev) -> impl Display + '_ {
        fmt::from_fn(move |f| self.write(f, scev))
    }

    fn write(&self, f: &mut fmt::Formatter, scev: Scev) -> fmt::Result {
        let bits = self.bits(scev);
        let show = |operand| self.display(operand);
        match *self.expr(scev) {
            Expr::Constant(value) => write!(f, "{}", sign_extend(value, bits)),
            Expr::Unknown(value) => value_name(self.function, value).fmt(f),
            Expr::Global(id) => write!(f, "@{}", self.module.globals[id].name),
            Expr::Truncate(operand) => write!(f, "(trunc {} to i{bits})", show(operand)),
            Expr::Extend { operand, signed } => {
                write!(
                    f,
                    "({} {} to i{bits})",
                    if signed { "sext" } else { "zext" },
                    show(operand)
                )
            }
            Expr::Sum(constant, ref terms) => {
                let terms = terms
                    .iter()
                    .map(|&(term, factor)| match sign_extend(factor, bits) {
                        1 => show(term).to_string(),
                        factor => format!("{factor} * {}", show(term)),
                    });
                let constant = (constant != 0).then(|| sign_extend(constant, bits).to_string());
                write!(
                    f,
                    "({})",
                    constant
                        .into_iter()
                        .chain(terms)
                        .collect::<Vec<_>>()
                        .join(" + ")
                )
            }
            Expr::Product(ref factors) => {
                let factors: Vec<String> = factors.iter().map(|&it| show(it).to_string()).collect();
                write!(f, "({})", factors.join(" * "))
            }
            Expr::Quotient(left, right) => write!(f, "({} /u {})", show(left), show(right)),
            Expr::Extremum(kind, left, right) => {
                write!(f, "({} {} {})", show(left), kind.keyword(), show(right))
            }
            Expr::Recurrence(it) => {
                let header = block_name(self.function, self.loops.header(it.within));
                write!(f, "{{{},+,{}}}<{header}>", show(it.start), show(it.step))
            }
        }
    }
}
