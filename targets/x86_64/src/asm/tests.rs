//! Checks the assembler and the emitter against llvm-mc.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Stdio};

use iced_x86::{Code, Instruction, MemoryOperand, OpCodeOperandKind, OpKind, Register};
use rcc_ir::{DataLayout, Global, GlobalKind, InlineAsm, Module, Signature, Triple, Type};
use rcc_object::{CompiledFunction, Options, Symbol};

use super::operand::{Memory, Operand, Value};
use super::{AsmOperand, matching, table};
use crate::encode::{Emitter, Reference, shorten};

pub(crate) fn run(command: &mut Command, input: &[u8]) -> std::process::Output {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input).unwrap();
    std::io::Seek::rewind(&mut file).unwrap();
    command
        .stdin(Stdio::from(file))
        .output()
        .expect("the package llvm-22 is installed")
}

/// llvm-mc's bytes for each line that it accepts, by the line's number.
fn llvm_encodings(lines: &[String]) -> BTreeMap<usize, Vec<u8>> {
    let numbered = lines.iter().enumerate();
    let text: String = numbered
        .map(|(number, line)| format!("line{number}:\n{line}\n"))
        .collect();
    let mut llvm_mc = Command::new("llvm-mc-22");
    let output = run(
        llvm_mc.args(["-triple=x86_64", "--show-encoding"]),
        text.as_bytes(),
    );
    let (mut encodings, mut number) = (BTreeMap::<usize, Vec<u8>>::new(), 0);
    for line in String::from_utf8(output.stdout).unwrap().lines() {
        if let Some(label) = line.strip_prefix("line") {
            number = label.trim_end_matches(':').parse().unwrap();
        } else if let Some((_, list)) = line.split_once("encoding: [") {
            let bytes = list.trim_end_matches(']').split(',');
            let bytes = bytes.map(|byte| u8::from_str_radix(&byte[2..], 16).unwrap());
            encodings.entry(number).or_default().extend(bytes);
        }
    }
    encodings
}

fn module() -> Module {
    let triple = Triple::parse("x86_64-linux-gnu").unwrap();
    let mut module = Module::new(triple, DataLayout::parse("e").unwrap());
    let kind = GlobalKind::Function {
        signature: Signature::new(Type::VOID, &[]).into(),
        defined: true,
        personality: None,
    };
    module.add_global(Global::new("f".into(), kind)).unwrap();
    module
}

fn compile(
    text: bool,
    body: impl Fn(&mut Emitter) -> rcc_ir::Result<()>,
) -> rcc_ir::Result<CompiledFunction> {
    let (mut emitter, id) = (Emitter::new(), rcc_ir::GlobalId::from_u32(0));
    emitter.begin(id, text, false);
    body(&mut emitter)?;
    let (code, data) = emitter.finish()?;
    let align = rcc_ir::Align::ONE;
    Ok(CompiledFunction {
        debug: None,
        id,
        align,
        code,
        data,
    })
}

fn bytes_of(body: impl Fn(&mut Emitter) -> rcc_ir::Result<()>) -> rcc_ir::Result<Vec<u8>> {
    match compile(false, body)?.code {
        rcc_object::Code::Machine(code) => Ok(code.bytes),
        rcc_object::Code::Assembly(_) => panic!("asked for bytes"),
    }
}

fn template(text: &str) -> InlineAsm {
    InlineAsm {
        template: text.into(),
        ..InlineAsm::default()
    }
}

fn assemble(line: &str) -> rcc_ir::Result<Vec<u8>> {
    bytes_of(|emitter| emitter.inline_asm(&template(&line.replace('$', "$$")), &[]))
}

/// A form with operands that vary with `round`: registers low and high, addresses, immediates.
fn sample(code: Code, round: usize) -> Option<Instruction> {
    let operand = |(index, &kind): (usize, &OpCodeOperandKind)| {
        let fitting =
            Register::values().filter(|&register| matching::takes_register(kind, register));
        let registers: Vec<Register> = fitting.take(16).collect();
        let (base, index_register, number) = match kind {
            OpCodeOperandKind::seg_rSI => (Register::RSI, Register::None, 0),
            OpCodeOperandKind::es_rDI | OpCodeOperandKind::seg_rDI => {
                (Register::RDI, Register::None, 0)
            }
            _ if matching::takes_memory(kind) && (round % 2 == 1 || registers.is_empty()) => [
                (Register::RBP, Register::None, 0),
                (Register::R12, Register::RCX, -300),
            ][round / 2 % 2],
            _ if !registers.is_empty() => {
                return Operand::Register(registers[(9 * round + index) % registers.len()]);
            }
            _ => return Operand::Immediate(Value::number([1, 100, -2, 0x1234][round])),
        };
        Operand::Memory(Memory {
            base,
            index: index_register,
            scale: if index_register == Register::None {
                1
            } else {
                4
            },
            displacement: Value::number(number),
            ..Memory::default()
        })
    };
    let operands: Vec<Operand> = code
        .op_code()
        .op_kinds()
        .iter()
        .enumerate()
        .map(operand)
        .collect();
    let instruction = matching::Match::new(code, &operands)?.instruction;
    iced_x86::Encoder::new(64)
        .encode(&instruction, 0)
        .is_ok()
        .then_some(instruction)
}

fn text_of(instruction: &Instruction) -> String {
    let mut emitter = Emitter::new();
    emitter.begin(rcc_ir::GlobalId::from_u32(0), true, false);
    emitter.emit(instruction);
    String::from_utf8_lossy(emitter.output()).trim().to_owned()
}

/// One line for each instruction in `encodings`.
fn disassemble(encodings: &[Vec<u8>]) -> Vec<String> {
    let text = format!("{encodings:?}").replace(['[', ']', ','], "");
    let arguments = ["-triple=x86_64", "--disassemble"];
    let output = run(Command::new("llvm-mc-22").args(arguments), text.as_bytes());
    let lines = String::from_utf8(output.stdout).unwrap();
    let without_comment = |line: &str| line.split('#').next().unwrap().trim().to_owned();
    lines.lines().map(without_comment).collect()
}

/// Each line that llvm-mc accepts gives its bytes, or else another encoding of the same instruction.
fn assert_like_llvm(lines: &[String], most_refused: usize) {
    let encodings = llvm_encodings(lines);
    let refused = (0..lines.len()).filter(|number| !encodings.contains_key(number));
    let refused: Vec<&String> = refused.map(|number| &lines[number]).collect();
    let (mut ours, mut theirs, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for (number, expected) in encodings {
        match assemble(&lines[number]) {
            Ok(got) if got == expected => {}
            Ok(got) => {
                ours.push(got);
                theirs.push(expected);
            }
            Err(error) => errors.push(error.to_string()),
        }
    }
    let pairs = disassemble(&ours).into_iter().zip(disassemble(&theirs));
    errors.extend(
        pairs
            .filter(|(a, b)| a != b)
            .map(|(a, b)| format!("{a}, not {b}")),
    );
    assert!(errors.is_empty(), "{}", errors.join("\n"));
    assert!(ours.len() <= lines.len() / 25, "{ours:02x?} {theirs:02x?}");
    assert!(refused.len() <= most_refused, "llvm-mc refuses {refused:?}");
}

#[test]
fn every_form_assembles_to_llvms_bytes() {
    // llvm-mc leaves out the prefix, which changes nothing here.
    let codes = table::usable_codes().filter(|&code| code != Code::Mov_Sreg_rm16);
    let samples = codes.flat_map(|code| (0..4).filter_map(move |round| sample(code, round)));
    let lines: Vec<String> = samples.map(|instruction| text_of(&instruction)).collect();
    // It knows neither some obsolete instructions nor some useless 16-bit forms.
    assert_like_llvm(&lines, lines.len() / 50);
}

#[test]
fn every_form_assembles_alike_from_llvms_intel_syntax() {
    let samples = table::usable_codes().filter_map(|code| sample(code, code as usize % 4));
    let lines: Vec<String> = samples.map(|instruction| text_of(&instruction)).collect();
    let mut llvm_mc = Command::new("llvm-mc-22");
    llvm_mc.args(["-triple=x86_64", "--output-asm-variant=1"]);
    let output = run(&mut llvm_mc, lines.join("\n").as_bytes()).stdout;
    let lines = String::from_utf8(output).unwrap();
    let lines = lines.lines().filter_map(|line| line.split('#').next());
    // LLVM spells these in ways of its own, or so that it reads them back as something else.
    let odd = [
        "xadd\t",
        "\tlar",
        "\tlsl",
        "rstorssp",
        "clrssbsy",
        "xstorerng",
        "push\t",
        "pop\t",
        "lcall",
        "ljmp",
    ];
    let lines = lines.filter(|line| !odd.iter().any(|word| line.contains(word)));
    let lines = lines.filter(|line| !line.trim().is_empty() && !line.contains(".intel_syntax"));
    let lines: Vec<String> = lines
        .map(|line| format!(".intel_syntax noprefix\n{line}"))
        .collect();
    assert!(lines.len() > 3000);
    assert_like_llvm(&lines, lines.len() / 50);
}

#[test]
fn other_spellings_assemble_to_llvms_bytes() {
    let lines: Vec<String> = include_str!("spellings.s")
        .lines()
        .map(String::from)
        .collect();
    assert_like_llvm(&lines, 0);
}

#[test]
fn shortened_instructions_are_as_short_as_llvms() {
    let has_immediate = |instruction: &Instruction| {
        (instruction.op_kinds())
            .any(|kind| (OpKind::Immediate8..=OpKind::Immediate32to64).contains(&kind))
    };
    let is_general = |code: &Code| {
        let name = format!("{code:?}");
        (name.contains("_rm") || name.starts_with("Mov_r"))
            && !name.ends_with("r1")
            && !name.starts_with("EVEX")
    };
    let legacy = table::usable_codes().filter(is_general);
    let samples = legacy.flat_map(|code| (0..4).filter_map(move |round| sample(code, round)));
    let mut samples: Vec<Instruction> = samples.filter(has_immediate).collect();
    samples.iter_mut().for_each(shorten);
    let encodings = llvm_encodings(&samples.iter().map(text_of).collect::<Vec<_>>());
    assert!(encodings.len() > 300);
    let mut faults = Vec::new();
    for (number, expected) in encodings {
        let instruction = &samples[number];
        let got = bytes_of(|emitter| {
            emitter.emit(instruction);
            Ok(())
        });
        if got.unwrap().len() > expected.len() {
            faults.push(instruction.code());
        }
    }
    assert_eq!(faults, []);
}

/// The disassembly, with relocations, of our object and of llvm-mc's object for our assembly.
fn both_ways(body: impl Fn(&mut Emitter) -> rcc_ir::Result<()>) -> [String; 2] {
    let (module, options, target) = (module(), Options::default(), &crate::elf::ELF);
    let [bytes, text] = [false, true].map(|text| [compile(text, &body).unwrap()]);
    let ours =
        rcc_object::write_object(&module, &bytes, &Default::default(), &options, target).unwrap();
    let text = rcc_object::write_assembly(&module, &text, &options, target).unwrap();
    let arguments = ["-triple=x86_64", "-filetype=obj", "-o", "-"];
    let theirs = run(Command::new("llvm-mc-22").args(arguments), &text);
    assert!(
        theirs.status.success(),
        "{}",
        String::from_utf8_lossy(&theirs.stderr)
    );
    [ours, theirs.stdout].map(|object| {
        let listing = run(Command::new("llvm-objdump-22").args(["-dr", "-"]), &object);
        String::from_utf8(listing.stdout).unwrap()
    })
}

#[test]
fn references_get_llvms_relocations() {
    let [ours, theirs] =
        both_ways(|emitter| emitter.inline_asm(&template(include_str!("references.s")), &[]));
    assert!(ours.contains("R_X86_64_REX_GOTPCRELX"));
    assert_eq!(ours, theirs);
}

#[test]
fn branches_are_as_short_as_llvms() {
    let [ours, theirs] = both_ways(|emitter| {
        let labels: Vec<_> = (0..400).map(|_| emitter.new_label()).collect();
        for (index, &label) in labels.iter().enumerate() {
            emitter.bind(label);
            emitter.bytes(&vec![0x90; index * 7 % 11]);
            let target = labels[(index + index * 31 % 41).saturating_sub(20).min(399)];
            emitter.jump_if(
                iced_x86::ConditionCode::try_from(index % 17).unwrap(),
                target,
            );
        }
        Ok(())
    });
    assert!(ours.contains("0f 8") && ours.contains(": eb "));
    assert_eq!(ours, theirs);
}

#[test]
fn a_chain_of_growing_branches_ends_with_all_in_range() {
    const COUNT: usize = 50;
    // Each jump spans the next one and only just reaches, and the last does not reach.
    let bytes = bytes_of(|emitter| {
        let labels: Vec<_> = (0..COUNT).map(|_| emitter.new_label()).collect();
        for index in 0..COUNT {
            emitter.jump(labels[index]);
            if index > 0 {
                emitter.bind(labels[index - 1]);
            }
            emitter.bytes(&[0x90; 125]);
        }
        emitter.bytes(&[0x90; 5]);
        emitter.bind(labels[COUNT - 1]);
        Ok(())
    });
    let bytes = bytes.unwrap();
    assert!((0..COUNT).all(|index| bytes[130 * index..][..5] == [0xe9, 130, 0, 0, 0]));
}

#[test]
fn modifiers_reshape_operands() {
    let operands = [
        AsmOperand::Register(Register::EBX),
        AsmOperand::Register(Register::RSI),
        AsmOperand::Memory(MemoryOperand::with_base_displ(Register::RSP, 16), None),
        AsmOperand::Immediate(7),
        AsmOperand::Symbol(Reference::new(Symbol::Named("g".into()))),
    ];
    for (written, meant) in [
        ("xchg ${0:b}, ${0:h}", "xchg %bl, %bh"),
        (
            "movzbl ${1:b}, ${1:k}; inc ${0:w}; inc ${0:q}",
            "movzbl %sil, %esi; inc %bx; inc %rbx",
        ),
        (
            "mov $2, $0; mov ${2:H}, $1",
            "mov 16(%rsp), %ebx; mov 24(%rsp), %rsi",
        ),
        (
            "add $3, $0; lea ${3:n}${1:a}, $1",
            "add $7, %ebx; lea -7(%rsi), %rsi",
        ),
        (
            "$(add $$${3:c}, $0$|add $0, $3$) # note; ud2",
            "add $7, %ebx",
        ),
        ("call ${4:P}; lea ${4:a}, $1", "call g; lea g(%rip), %rsi"),
        ("jmp .La${:uid}; nop; .La${:uid}:", "jmp 1f; nop; 1:"),
    ] {
        let got = bytes_of(|emitter| emitter.inline_asm(&template(written), &operands));
        assert_eq!(got.unwrap(), assemble(meant).unwrap(), "{written}");
    }
}

#[test]
fn faults_are_named() {
    for (line, cause) in [
        ("frob %eax", "unknown instruction 'frob'"),
        ("add %eax, %bx", "does not take these operands"),
        ("movb %ah, %sil", "does not take these operands"),
        ("addb $300, %al", "does not take these operands"),
        ("inc (%rax)", "needs the size"),
        ("mov %foo, %eax", "expected a register"),
        ("jmp 1f", "does not follow"),
        ("jmp 1b", "no label comes before"),
        ("a: a:", "defined twice"),
        (".section x", "does not return to its section"),
        (".org 4", "'.org' is not supported"),
        (".macro m; m; m; .endm; m", "limit"),
        (".rept 1 << 60; .endr", "limit"),
        (".zero 1 << 40", "limit"),
        (".if 1; nop", "lacks an '.endif'"),
        (".rept 2; nop", "no '.endr' follows"),
        (".byte 256", "does not fit"),
        (".long 1/0", "division by zero"),
        (".p2align 40", "power of two"),
        ("loop 1f; .p2align 8; 1:", "does not fit"),
        (&format!(".long {}1", "(".repeat(100_000)), "limit"),
    ] {
        let error = assemble(line).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}
