//! One small project, built by each of the usual tools with only the compiler changed.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::process::Child;
use std::time::Duration;

use crate::{Folder, assert_has};

const COMPILERS: &str = "CC=rcc-cc CXX=rcc-c++";

fn project() -> Folder {
    let folder = Folder::with(&[]);
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/compiler/project");
    for file in fs::read_dir(source).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.0.path().join(file.file_name())).unwrap();
    }
    folder
}

#[test]
fn make_builds_and_follows_headers() {
    let folder = project();
    folder.run(&format!("make {COMPILERS} && make -q"));
    assert_eq!(folder.run("./program"), "5050\n");
    folder.assert_ours("sum.o main.o");
    folder.exits("touch -d tomorrow sum.h && make -q", 1);
}

#[test]
fn cmake_builds() {
    let folder = project();
    let configure = "cmake -B out -DCMAKE_BUILD_TYPE=RelWithDebInfo";
    folder.run(&format!("{COMPILERS} {configure} && cmake --build out"));
    assert_eq!(folder.run("out/program"), "5050\n");
    folder.assert_ours("out/CMakeFiles/{sum.dir/sum.c.o,program.dir/main.cpp.o}");
}

#[test]
fn meson_builds() {
    let folder = project();
    folder.run(&format!("{COMPILERS} meson setup out && ninja -C out"));
    assert_eq!(folder.run("out/program"), "5050\n");
    folder.assert_ours("out/*.p/*.o");
}

#[test]
fn autoconf_and_libtool_build_a_shared_library() {
    let folder = project();
    folder.run(&format!("autoreconf -i && ./configure {COMPILERS} && make"));
    assert_eq!(folder.run("test -f .libs/libsum.so && ./program"), "5050\n");
    folder.assert_ours(".libs/sum.o main.o");
}

#[test]
fn ccache_serves_another_folder() {
    let statistics = project().run(
        r#"export CCACHE_DIR="$PWD/cache" CCACHE_CONFIGPATH=/dev/null
        for place in one two; do
            mkdir $place; cp Makefile *.[ch] *.cpp $place
            make -C $place CC='ccache rcc-cc' CXX='ccache rcc-c++'
        done
        make CC=rcc-cc CXX=rcc-c++
        cmp sum.o two/sum.o; cmp main.o two/main.o; cmp sum.d two/sum.d
        ccache --print-stats"#,
    );
    assert_has(&statistics, "\ncache_miss\t2\n");
    assert_has(&statistics, "_cache_hit\t2\n");
}

/// A distcc daemon that serves this machine alone, until it is dropped.
struct Daemon {
    process: Child,
    port: u16,
}

impl Daemon {
    fn start(folder: &Folder) -> Self {
        // Under root it turns into another user, who must reach the compilers and a place to work.
        folder.run(
            r#"mkdir server; cp "$(command -v rcc-cc)" "$(command -v rcc-cxx)" server
            ln -s rcc-cxx server/rcc-c++; ls "$PWD"/server/* > allowed
            chmod -R a+rX .; chmod 1777 tmp"#,
        );
        let free = TcpListener::bind("127.0.0.1:0").and_then(|socket| socket.local_addr());
        let port = free.unwrap().port();
        let script = format!(
            r#"DISTCC_CMDLIST="$PWD/allowed" exec distccd --daemon --no-detach --jobs 2 \
                --listen 127.0.0.1 --allow 127.0.0.1 --port {port} --log-stderr 2> log"#
        );
        let process = folder.shell(&script).spawn().unwrap();
        let daemon = Daemon { process, port };
        let answers = |_| {
            std::thread::sleep(Duration::from_millis(50));
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        };
        assert!((0..600).any(answers), "{}", folder.run("cat log"));
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        // Unlike `Child::kill`, this lets it end its workers.
        let mut kill = std::process::Command::new("bash");
        let script = format!("kill {}", self.process.id());
        kill.args(["-c", &script]).status().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn distcc_compiles_on_a_server() {
    let folder = project();
    let daemon = Daemon::start(&folder);
    // Without a fall-back, a job that the server does not do fails the build.
    folder.run(&format!(
        r#"export DISTCC_HOSTS=127.0.0.1:{} DISTCC_FALLBACK=0 DISTCC_DIR="$PWD"
        make CC='distcc rcc-cc' CXX='distcc rcc-c++' CFLAGS='-O2 -g' CXXFLAGS=-O2"#,
        daemon.port
    ));
    drop(daemon);
    assert_eq!(folder.run("./program"), "5050\n");
    folder.assert_ours("sum.o main.o");
    assert_eq!(folder.run("grep -c COMPILE_OK log"), "2\n");
}
