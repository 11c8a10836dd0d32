//! The example of a CI workflow.

use std::collections::HashSet;

use crate::{Folder, assert_has};

const WORKFLOW: &str = include_str!("../../examples/ci/cross-compile.yml");
const SOURCE: &str = include_str!("../../examples/ci/checksum.c");

#[test]
fn its_compile_step_works_for_the_whole_matrix() {
    let after = |marker| {
        WORKFLOW
            .lines()
            .filter_map(move |x| Some(x.split_once(marker)?.1))
    };
    let step = after("- run: rcc-cc").next().unwrap();
    let folder = Folder::with(&[("checksum.c", SOURCE)]);
    let mut objects = HashSet::new();
    for flags in after(", flags: ").map(|rest| rest.trim_end_matches('}')) {
        let arguments = step.replace("${{ matrix.flags }}", flags);
        let symbols = folder.run(&format!("rcc-cc {arguments} && llvm-nm-22 checksum.o"));
        assert_has(&symbols, "checksum\n");
        let is_new = objects.insert(std::fs::read(folder.path("checksum.o")).unwrap());
        assert!(is_new, "{flags} changes nothing");
    }
    assert!(objects.len() >= 5);
}
