//! Gives `rcc-cxx` its usual name, `rcc-c++`, which Cargo allows no binary to have.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // A project that depends on the library builds none of the commands.
    #[cfg(unix)]
    if option_env!("CARGO_PRIMARY_PACKAGE").is_some()
        && let Some(out) = std::env::var_os("OUT_DIR")
        && let Some(build) = std::path::Path::new(&out)
            .ancestors()
            .find(|folder| folder.ends_with("build"))
    {
        // It may be there already, and the command works without it.
        std::os::unix::fs::symlink("rcc-cxx", build.with_file_name("rcc-c++")).ok();
    }
}
