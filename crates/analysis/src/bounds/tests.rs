//! Checks bounds against the numbers that they stand for.

use rcc_ir::{BinaryOp, Flags, IntPredicate, fold, low_mask, sign_extend};

use super::{Bounds, Interval};

/// Small sets of values near the ends of each range, each with its tightest bounds.
fn samples(bits: u32) -> Vec<(Vec<u64>, Bounds)> {
    let mut seed = u64::from(bits);
    let mut random = move || {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
        seed >> 40
    };
    let mut set = |_| {
        let value = |_| {
            ((random() % 4) << (bits - 2))
                .wrapping_add(random() % 9)
                .wrapping_sub(4)
                & low_mask(bits)
        };
        let values: Vec<u64> = (0..3).map(value).collect();
        let values = values[..1 + random() as usize % 3].to_vec();
        let each = values.iter().map(|&value| Bounds::exactly(bits, value));
        (values.clone(), each.reduce(|x, y| x.union(&y)).unwrap())
    };
    (0..150).map(&mut set).collect()
}

fn for_each_pair(check: impl Fn(u32, (u64, &Bounds), (u64, &Bounds))) {
    for bits in [3, 5, 32, 64] {
        let samples = samples(bits);
        let all: Vec<_> = samples
            .iter()
            .flat_map(|(values, bounds)| values.iter().map(move |&x| (x, bounds)))
            .collect();
        for (&left, &right) in all.iter().flat_map(|x| all.iter().map(move |y| (x, y))) {
            check(bits, left, right);
        }
    }
}

fn true_flags(op: BinaryOp, bits: u32, x: u64, y: u64, result: u64) -> Flags {
    let exact = |x: i128, y: i128| match op {
        BinaryOp::Add => Some(x + y),
        BinaryOp::Sub => Some(x - y),
        BinaryOp::Mul => x.checked_mul(y),
        BinaryOp::Shl => x.checked_mul(1 << (y as u64 & low_mask(bits))),
        _ => None,
    };
    let signed = |value| i128::from(sign_extend(value, bits));
    let mut flags = Flags::empty();
    flags.set(Flags::NUW, exact(x.into(), y.into()) == Some(result.into()));
    flags.set(
        Flags::NSW,
        exact(signed(x), signed(y)) == Some(signed(result)),
    );
    flags
}

#[test]
fn results_lie_within_their_bounds() {
    for_each_pair(|bits, (x, left), (y, right)| {
        for &op in BinaryOp::ALL {
            let Some(result) = fold::small_binary(op, bits, x, y) else {
                continue;
            };
            let flags = true_flags(op, bits, x, y, result);
            for flags in [Flags::empty(), flags] {
                assert!(
                    left.binary(op, flags, right).contains(result),
                    "{op:?} {left:?} {right:?}"
                );
            }
            if matches!(
                op,
                BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl
            ) {
                assert!(
                    flags.contains(left.proven_flags(op, right)),
                    "{op:?} {left:?} {right:?}"
                );
            }
        }
        assert!(left.truncate(2).contains(x & 3));
        assert!(left.extend(64, false).contains(x));
        assert!(left.extend(64, true).contains(sign_extend(x, bits) as u64));
    });
}

#[test]
fn comparisons_keep_the_values_that_pass() {
    for_each_pair(|bits, (x, left), (y, right)| {
        for &predicate in IntPredicate::ALL {
            let holds = fold::small_compare(predicate, bits, x, y);
            assert_ne!(left.compare(predicate, right), Some(!holds));
            if holds {
                assert!(left.given(predicate, right).unwrap().contains(x));
                assert!(
                    Interval::passing(predicate, bits, y)
                        .unwrap()
                        .bounds()
                        .contains(x)
                );
            }
        }
    });
}

#[test]
fn a_union_of_intervals_is_exact() {
    let members =
        |x: Interval| (0..=x.span).fold(0u8, |set, step| set | 1 << ((x.first + step) % 8));
    let all: Vec<_> = (0..64)
        .map(|n| Interval::inclusive(3, n / 8, n % 8))
        .collect();
    for (&x, &y) in all.iter().flat_map(|x| all.iter().map(move |y| (x, y))) {
        let wanted = members(x) | members(y);
        let is_interval = all.iter().any(|&z| members(z) == wanted);
        assert_eq!(x.union(y).map(members), is_interval.then_some(wanted));
    }
}
