//! Names the shared library, so that a program which is linked by a path does not record that path.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let flag = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux") => "-soname,librccbackend.so",
        Ok("macos") => "-install_name,@rpath/librccbackend.dylib",
        _ => return,
    };
    println!("cargo::rustc-link-arg-cdylib=-Wl,{flag}");
}
