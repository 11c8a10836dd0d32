//! Orders a chain of one associative operation by when its terms are ready, so that the last to
//! arrive has only one operation to go through. The rounds of hash functions wait on such chains.

use rcc_ir::BinaryOp::*;
use rcc_ir::*;
use smallvec::SmallVec;

const LEAST_TERMS: usize = 4;
const MOST_TERMS: usize = 12;

/// For each instruction, about how many cycles after its block's start it has its result.
struct Times(SecondaryMap<Value, u32>);

impl Times {
    fn of(&self, function: &Function, block: Block, value: Value) -> u32 {
        match function.block_of(value) == Some(block) {
            true => self.0[value],
            false => 0,
        }
    }

    fn note(&mut self, function: &Function, block: Block, inst: Value) -> u32 {
        let latency = match function.op(inst) {
            Op::Phi => return 0,
            Op::Cast(_) | Op::Address { .. } => 0,
            Op::Binary(Mul) | Op::Load(_) => 3,
            _ => 1,
        };
        let times = function.operands(inst).map(|x| self.of(function, block, x));
        self.0[inst] = latency + times.max().unwrap_or(0);
        self.0[inst]
    }
}

/// The terms of a chain, and its operations but for the last.
#[derive(Default)]
struct Chain {
    terms: SmallVec<[Value; MOST_TERMS]>,
    links: SmallVec<[Value; MOST_TERMS]>,
}

pub fn shorten_chains(function: &mut Function) {
    let mut is_link: SecondaryMap<Value, bool> = SecondaryMap::new();
    let mut blocks = Vec::new();
    for block in function.blocks() {
        let mut count = 0;
        for inst in function
            .insts(block)
            .filter(|&x| associative(function, x).is_some())
        {
            for link in function
                .operands(inst)
                .filter(|&x| continues(function, x, inst))
            {
                is_link[link] = true;
                count += 1;
            }
        }
        blocks.extend((count + 2 >= LEAST_TERMS).then_some(block));
    }
    let mut times = Times(SecondaryMap::new());
    for block in blocks {
        for inst in function.insts(block).collect::<Vec<Value>>() {
            times.note(function, block, inst);
            if !is_link[inst] {
                shorten(function, &mut times, block, inst);
            }
        }
    }
}

fn associative(function: &Function, inst: Value) -> Option<BinaryOp> {
    match function.op(inst) {
        Op::Binary(op @ (Add | Xor)) if function.ty(inst).scalar_bits() >= 32 => Some(op),
        _ => None,
    }
}

/// Whether `operand` is only an earlier link of the chain that `user` is in.
fn continues(function: &Function, operand: Value, user: Value) -> bool {
    function.op(operand) == function.op(user)
        && function.use_count(operand) == 1
        && function.block_of(operand) == function.block_of(user)
}

fn chain_to(function: &Function, last: Value) -> Option<Chain> {
    let mut chain = Chain::default();
    let mut work: SmallVec<[Value; MOST_TERMS]> = function.operands(last).collect();
    while let Some(value) = work.pop() {
        if continues(function, value, last) {
            chain.links.push(value);
            work.extend(function.operands(value));
        } else {
            chain.terms.push(value);
        }
        (chain.links.len() + 2 <= MOST_TERMS).then_some(())?;
    }
    (chain.terms.len() >= LEAST_TERMS).then_some(chain)
}

fn shorten(function: &mut Function, times: &mut Times, block: Block, last: Value) -> Option<()> {
    let op = associative(function, last)?;
    let Chain { mut terms, links } = chain_to(function, last)?;
    // When a phi is ready depends on the pass before, and the chain may be what it waits for.
    (!terms.iter().any(|&term| function.op(term) == Op::Phi)).then_some(())?;
    terms.sort_by_key(|&term| times.of(function, block, term));
    let ready = terms.iter().map(|&term| times.of(function, block, term));
    let time = ready.reduce(|sum, term| 1 + sum.max(term))?;
    (time < times.0[last]).then_some(())?;
    let sum = terms.into_iter().reduce(|sum, term| {
        let sum = Builder::before(function, last).binary(op, sum, term);
        times.note(function, block, sum);
        sum
    })?;
    function.replace(last, sum);
    links.into_iter().for_each(|link| function.erase(link));
    Some(())
}
