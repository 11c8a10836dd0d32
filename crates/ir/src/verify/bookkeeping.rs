//! Checks what every edit of a function must keep in step: links, edges and use counts.

use super::require;
use crate::*;

pub(super) fn verify(module: &Module, function: &Function) -> Result<()> {
    let params = &function.own_signature(module).params;
    let argument_types = function.arguments().map(|argument| function.ty(argument));
    require!(
        argument_types.eq(params.iter().map(|param| param.ty)),
        "the arguments do not match the function's signature"
    );
    require!(
        !function.is_removed(function.entry()),
        "the entry block was removed"
    );
    for block in function.blocks() {
        verify_links(function, block)?;
        verify_edges(function, block)?;
    }
    verify_use_counts(function)
}

fn verify_links(function: &Function, block: Block) -> Result<()> {
    let mut previous = None;
    for inst in function.insts(block) {
        require!(
            function.block_of(inst) == Some(block) && function.previous(inst) == previous,
            "{inst} is badly linked into {block}"
        );
        let kind = Contents::of(function.op(inst));
        require!(
            kind.is_empty() || function.may_hold(kind),
            "{inst} is missing from the function's contents"
        );
        previous = Some(inst);
    }
    require!(
        previous == function.last(block)
            && previous.is_some_and(|last| function.op(last).is_terminator()),
        "{block} does not end in a terminator"
    );
    Ok(())
}

fn verify_edges(function: &Function, block: Block) -> Result<()> {
    type Side = fn(&Function, Block) -> &[Edge];
    let sides: [(Side, Side); 2] = [
        (Function::successors, Function::predecessors),
        (Function::predecessors, Function::successors),
    ];
    for (near, far) in sides {
        for (index, edge) in (0..).zip(near(function, block)) {
            let back = far(function, edge.block).get(edge.index as usize);
            require!(
                !function.is_removed(edge.block) && back == Some(&Edge { block, index }),
                "the edge between {block} and {} is broken",
                edge.block
            );
        }
    }
    let weights = function.weights(block);
    require!(
        weights.is_empty() || weights.len() == function.successors(block).len(),
        "{block} has the wrong number of branch weights"
    );
    Ok(())
}

fn verify_use_counts(function: &Function) -> Result<()> {
    let mut counts = vec![0; function.value_count()];
    for operand in function
        .all_insts()
        .flat_map(|inst| function.operands(inst))
    {
        counts[operand.index()] += 1;
    }
    for (index, count) in counts.into_iter().enumerate() {
        let value = Value::new(index);
        require!(
            count == function.use_count(value),
            "{value} = {:?} has {count} uses, but counts {}",
            function.op(value),
            function.use_count(value)
        );
    }
    Ok(())
}
