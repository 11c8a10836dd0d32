//! `scripts/tutorial` runs the examples. This keeps the tutorial's excerpts true to them.

const TUTORIAL: &str = include_str!("../../docs/tutorial.md");
const SOURCES: [&str; 4] = [
    include_str!("../../crates/backend/examples/square.rs"),
    include_str!("../../crates/backend/examples/toy/collatz.toy"),
    include_str!("../../crates/backend/examples/toy/lower.rs"),
    include_str!("../../crates/backend/examples/toy/main.rs"),
];

#[test]
fn each_excerpt_is_from_the_examples() {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let sources = squeezed(&SOURCES.concat());
    let blocks = TUTORIAL.split("```").skip(1).step_by(2);
    let excerpts: Vec<_> = blocks
        .filter_map(|block| block.strip_prefix("rust").or(block.strip_prefix("toy")))
        .collect();
    assert!(excerpts.len() > 5);
    for excerpt in excerpts {
        assert!(sources.contains(&squeezed(excerpt)), "{excerpt}");
    }
}
