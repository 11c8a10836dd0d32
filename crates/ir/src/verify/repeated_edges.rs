//! Checks that all edges from one block bring a phi the same value.
//!
//! Passes and code generation take any of those edges for all. The readers need not run this, as
//! they refuse a second value when a phi names it.

use rustc_hash::FxHashMap;

use super::Violation;
use crate::*;

/// Each phi is known to have an operand for each edge.
pub(super) fn verify(function: &Function) -> Result<(), Violation<Value>> {
    for block in function.blocks() {
        let mut first_edges: FxHashMap<Block, usize> = FxHashMap::default();
        for (index, edge) in function.predecessors(block).iter().enumerate() {
            let first = *first_edges.entry(edge.block).or_insert(index);
            let differs =
                |&phi: &Value| function.operand(phi, first) != function.operand(phi, index);
            if let Some(place) = function.phis(block).find(differs) {
                let error = Error::new(format!("the phi has two values for {}", edge.block));
                return Err(Violation { place, error });
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use crate::*;

    /// Verifies a function whose entry branches both ways to a phi of `inputs`.
    fn verify_phi_of(inputs: [i64; 2]) -> Result<()> {
        let triple = Triple::parse("x86_64-linux-gnu").unwrap();
        let layout = triple.default_layout();
        let mut module = Module::new(triple, layout);
        let signature = Arc::new(Signature::new(Type::I32, &[Type::I1]));
        let kind = GlobalKind::Function {
            signature: Arc::clone(&signature),
            defined: true,
            personality: None,
        };
        let id = module.add_global(Global::new("f".into(), kind)).unwrap();
        let mut function = Function::new(id, &signature);
        let (entry, merge) = (function.entry(), function.create_block());
        Builder::at_end(&mut function, entry).branch(Value::new(0), merge, merge);
        let inputs = inputs.map(|input| function.int(Type::I32, input));
        let phi = function.add_phi(merge, Type::I32, &inputs);
        Builder::at_end(&mut function, merge).terminate(Op::Return, &[phi], &[]);
        verify_function(&module, &function)
    }

    #[test]
    fn edges_from_one_block_must_agree() {
        verify_phi_of([1, 1]).unwrap();
        let error = verify_phi_of([1, 2]).unwrap_err();
        assert!(error.to_string().contains("the phi has two values"));
    }
}
