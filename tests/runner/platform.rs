//! The systems that tests build programs for, and how to link and run those here.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Once;

use crate::{Result, backend, limited, printed};

pub struct Platform {
    pub name: &'static str,
    pub triple: &'static str,
    /// What makes clang compile for it, besides the triple.
    clang_flags: &'static str,
    /// What makes `llc` and rcc-backend compile for it, besides the triple.
    pub backend_flags: &'static str,
    /// The GCC that compiles and links for it, with its flags.
    gcc: &'static str,
    runner: Runner,
}

enum Runner {
    Host,
    /// A command that takes the program as its last argument.
    Emulator(&'static str),
    /// A QEMU machine, with the address and size of its RAM.
    Board(&'static str, u32, u32),
    Wine,
}

pub const HOST: Platform = Platform {
    name: "x86_64",
    triple: "x86_64-unknown-linux-gnu",
    clang_flags: "",
    backend_flags: "",
    gcc: "cc",
    runner: Runner::Host,
};

pub const WINDOWS: Platform = Platform {
    name: "windows",
    triple: "x86_64-pc-windows-gnu",
    clang_flags: "",
    backend_flags: "",
    gcc: "x86_64-w64-mingw32-gcc-win32 -static",
    runner: Runner::Wine,
};

pub const ARMV7: Platform = Platform {
    name: "armv7",
    triple: "thumbv7a-unknown-linux-gnueabihf",
    clang_flags: "-mthumb -mfpu=vfpv3-d16 -fPIE",
    backend_flags: "-mattr=+vfp3d16,-neon -relocation-model=pic",
    gcc: "arm-linux-gnueabihf-gcc -pie",
    runner: Runner::Emulator("qemu-arm -cpu cortex-a9 -L /usr/arm-linux-gnueabihf"),
};

pub const AARCH64: Platform = Platform {
    name: "aarch64",
    triple: "aarch64-unknown-linux-gnu",
    clang_flags: "-fPIE",
    backend_flags: "-relocation-model=pic",
    gcc: "aarch64-linux-gnu-gcc -pie",
    runner: Runner::Emulator("qemu-aarch64 -cpu max -L /usr/aarch64-linux-gnu"),
};

pub const CORTEX_M3: Platform = Platform {
    name: "cortex-m3",
    triple: "thumbv7m-none-eabi",
    clang_flags: "-mcpu=cortex-m3 -isystem /usr/include/newlib",
    backend_flags: "-mcpu=cortex-m3",
    gcc: "arm-none-eabi-gcc -mcpu=cortex-m3",
    runner: Runner::Board("mps2-an385", 0x2100_0000, 16 << 20),
};

pub const CORTEX_M4: Platform = Platform {
    name: "cortex-m4",
    triple: "thumbv7em-none-eabihf",
    clang_flags: "-mcpu=cortex-m4 -isystem /usr/include/newlib",
    backend_flags: "-mcpu=cortex-m4",
    gcc: "arm-none-eabi-gcc -mcpu=cortex-m4 -mfloat-abi=hard",
    runner: Runner::Board("mps2-an386", 0x2100_0000, 16 << 20),
};

pub const CORTEX_M55: Platform = Platform {
    name: "cortex-m55",
    triple: "thumbv8.1m.main-none-eabihf",
    clang_flags: "-mcpu=cortex-m55 -isystem /usr/include/newlib",
    backend_flags: "-mcpu=cortex-m55",
    gcc: "arm-none-eabi-gcc -mcpu=cortex-m55 -mfloat-abi=hard",
    runner: Runner::Board("mps3-an547", 0x6000_0000, 64 << 20),
};

const ALL: [&Platform; 7] = [
    &AARCH64,
    &HOST,
    &WINDOWS,
    &ARMV7,
    &CORTEX_M3,
    &CORTEX_M4,
    &CORTEX_M55,
];

/// The start-up code and linker script of the boards.
fn board_support(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("gauntlet/cortex_m")
        .join(file)
}

fn command(line: &str, start: fn(&str) -> Command) -> Command {
    let mut words = line.split(' ');
    let mut command = start(words.next().unwrap_or_default());
    command.args(words);
    command
}

/// Wine's services outlive the program that starts them, and would hold its output open. So they are
/// started first, and left running for a while.
fn wine(program: &Path) -> Command {
    static START: Once = Once::new();
    let in_prefix = |name: &str| {
        let mut command = limited(name);
        command
            .env("WINEPREFIX", backend().with_file_name("wine"))
            .env("WINEDEBUG", "-all")
            .env(
                "WINEDLLOVERRIDES",
                "mscoree,mshtml,winedbg.exe,winemenubuilder.exe=",
            );
        command
    };
    START.call_once(|| {
        std::fs::create_dir_all(backend().with_file_name("wine")).expect("Wine needs a folder");
        // The server fails if it is running already, and any other fault shows in the tests.
        for (name, flag) in [("wineserver", "-p20"), ("wineboot", "--init")] {
            let mut command = in_prefix(name);
            command
                .arg(flag)
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            command.status().expect("Wine is installed");
        }
    });
    let mut command = in_prefix("wine");
    command.arg(program);
    command
}

impl Platform {
    pub fn named(name: &str) -> Result<&'static Platform> {
        let found = ALL.into_iter().find(|platform| platform.name == name);
        found.ok_or_else(|| format!("unknown platform {name}").into())
    }

    pub fn clang(&self) -> Command {
        let mut clang = Command::new("clang-22");
        clang
            .args(["-target", self.triple])
            .args(self.clang_flags.split_whitespace());
        clang
    }

    pub fn gcc(&self) -> Command {
        command(self.gcc, |name| Command::new(name))
    }

    /// The command that makes a program of the files that are appended to it.
    pub fn linker(&self) -> Command {
        let mut linker = self.gcc();
        if let Runner::Board(_, ram, size) = self.runner {
            linker
                .arg(board_support("startup.c"))
                .arg("-T")
                .arg(board_support("link.ld"))
                .args(["-O1", "--specs=rdimon.specs", "-nostartfiles"])
                .arg(format!(
                    "-Wl,--defsym=__ram={ram},--defsym=__ram_size={size}"
                ))
                .arg("-Wl,--no-enum-size-warning,--no-warn-rwx-segments,-z,noexecstack");
        }
        linker
    }

    pub fn runner(&self, program: &Path) -> Command {
        let line = match self.runner {
            Runner::Host => return limited(program),
            Runner::Wine => return wine(program),
            Runner::Emulator(line) => line.to_owned(),
            Runner::Board(machine, ..) => format!(
                "qemu-system-arm -machine {machine} -nodefaults -display none \
                 -semihosting-config enable=on,target=native -kernel"
            ),
        };
        let mut runner = command(&line, |name| limited(name));
        runner.arg(program);
        runner
    }
}

/// What a program printed, without QEMU's warning that a board's network chip is not connected.
pub fn program_output(output: &Output) -> String {
    let text = printed(output).replace("\r\n", "\n");
    let lines = text.split_inclusive('\n');
    lines.filter(|line| !line.contains("has no peer")).collect()
}
