//! Compiled random programs do what the interpreter says.

use rcc_testing::effort;
use rcc_tests::differential::check;

const BATCH: u64 = 40;

#[test]
fn every_level_and_processor_agrees_with_the_interpreter() {
    for batch in 0..effort() {
        let runs = check(batch * BATCH..(batch + 1) * BATCH).unwrap();
        assert!(runs > 2 * BATCH as usize, "only {runs} runs are defined");
    }
}
