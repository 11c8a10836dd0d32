//! An output is whole or absent, whatever happens, and depends on nothing but the input.

use crate::{Folder, assert_has};

/// Its object is far larger than its source and its IR.
const LARGE: &str = "char large[1 << 20] = {1};";
const COMMANDS: [&str; 2] = ["rcc-cc -c large.c", "rcc-backend large.ll"];

fn with_old_object() -> Folder {
    let folder = Folder::with(&[("large.c", LARGE), ("large.o", "old")]);
    folder.run("rcc-cc -S -emit-llvm large.c");
    folder
}

#[track_caller]
fn assert_untouched(folder: &Folder) {
    assert_eq!(folder.run("cat large.o"), "old");
    assert_eq!(folder.listing(), "large.c large.ll large.o tmp\n");
}

#[test]
fn running_out_of_room_leaves_the_old_object() {
    let folder = with_old_object();
    for command in COMMANDS {
        let message = folder.exits(&format!("ulimit -f 100; {command} -o large.o"), 1);
        assert_has(&message, "cannot write large.o: File too large");
        assert_untouched(&folder);
        let message = folder.exits(&format!("{command} -o /dev/full"), 1);
        assert_has(&message, "No space left on device");
    }
}

#[test]
fn a_closed_pipe_is_an_error() {
    let folder = with_old_object();
    for command in COMMANDS {
        let message = folder.exits(&format!("{command} -o - | true"), 1);
        assert_has(&message, "cannot write the output: Broken pipe");
        assert_untouched(&folder);
    }
}

#[test]
fn an_interrupt_leaves_the_old_object_and_nothing_else() {
    let folder = with_old_object();
    for command in ["rcc-cc -x c -c", "rcc-backend"] {
        for (signal, status) in [("INT", 130), ("TERM", 143)] {
            // Opening the pipe returns once the command is at work. Job control gives it a group.
            let script = format!(
                "mkfifo source; set -m; {command} source -o large.o &
                 exec 3> source; rm source; kill -{signal} -- -$!; wait $! || echo status $?"
            );
            assert_has(&folder.run(&script), &format!("status {status}"));
            assert_untouched(&folder);
        }
    }
}

#[test]
fn the_object_depends_on_neither_place_nor_time() {
    let folder = Folder::hello();
    folder.run(
        r#"mkdir -p one two/deeper; cp hello.c one; cp hello.c two/deeper
        touch -d 2001-01-01 one/hello.c
        for place in one two/deeper; do (
            cd $place
            rcc-cc -O2 -c hello.c -o plain.o
            rcc-cc -O2 -g -ffile-prefix-map="$PWD"=. -c "$PWD/hello.c" -o debug.o
            rcc-cc -O2 hello.c -o program
        ); sleep 1; done
        for file in plain.o debug.o program; do cmp one/$file two/deeper/$file; done"#,
    );
}
