//! Every row, in every shape and over a spread of operands, against `llvm-mc`.

use std::process::Command;

use rcc_ir::GlobalId;
use rcc_object::Code;

use super::*;
use crate::encode::{Writer, make_integer, make_pattern};
use crate::inst::{Address, Extend, Inst, Offset, SP, Shift, ZR};

const FEATURES: &str = "+v8.6a,+fullfp16,+aes,+sha2,+sha3";

fn values(number: Number) -> Vec<i64> {
    match number {
        Number::System => {
            let known = number.words().iter().map(|word| word.1);
            known.chain(system_register("s3_4_c13_c0_2")).collect()
        }
        _ if !number.words().is_empty() => number.words().iter().map(|word| word.1).collect(),
        Number::Shift | Number::Rotation => Shift::ALL
            .iter()
            .flat_map(|it| [it.by(1), it.by(31), it.by(63)])
            .collect(),
        Number::Extend => Extend::ALL
            .iter()
            .flat_map(|it| [it.by(0), it.by(4)])
            .collect(),
        Number::Mask | Number::Unmask => vec![
            1,
            0xff00,
            -2,
            0x5555_5555,
            0x8000_0001,
            0x0f0f_0f0f,
            i64::MIN,
            0x7ffe_7ffe_7ffe_7ffe,
            0x3333_3333_3333_3333,
            0x00ff_ffff_ff00,
            -0x0100_0000_0000_0000 + 3,
        ],
        Number::ByteMask => vec![0, -1, 0xff00, 0x00ff_00ff_ff00_00ff],
        Number::Page => vec![],
        _ => vec![
            0, 1, 2, 3, 7, 8, 13, 15, 16, 24, 31, 32, 48, 63, 64, 112, 255, 4095, 4096, 65535,
        ],
    }
}

fn addresses() -> Vec<Address<u8>> {
    let steps = [
        0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, -8, -256, 252, 255, 504, -1024, 4092, 32760,
    ];
    let mut offsets = vec![Offset::AfterBy(9)];
    offsets.extend(
        steps
            .into_iter()
            .flat_map(|by| [Offset::Fixed(by), Offset::Before(by), Offset::After(by)]),
    );
    offsets.extend(
        Extend::ALL
            .iter()
            .flat_map(|&extend| (0..5).map(move |by| Offset::Index(9, extend, by))),
    );
    let bases = [SP, 20].into_iter().cycle();
    offsets
        .into_iter()
        .zip(bases)
        .map(|(offset, base)| Address { base, offset })
        .collect()
}

/// Instances of a row in which each operand takes each of its values that fit.
fn instances(op: Op, shape: Shape) -> Vec<Inst> {
    let mut insts = vec![Inst::new(op, shape, &[1, 14, 3, 28], &[])];
    let (mut registers, mut numbers) = (0, 0);
    let mut others = Vec::new();
    for field in &op.form().fields {
        let vary = |change: &dyn Fn(&mut Inst)| {
            let changed = |mut inst: Inst| {
                change(&mut inst);
                inst
            };
            insts.iter().copied().map(changed).collect::<Vec<_>>()
        };
        match *field {
            Field::Register {
                is_stack_pointer, ..
            } => {
                others.push((registers, if is_stack_pointer { SP } else { ZR }));
                registers += 1;
            }
            Field::Number(number) => {
                insts = values(number)
                    .into_iter()
                    .flat_map(|value| vary(&|inst| inst.numbers[numbers] = value))
                    .collect();
                numbers += 1;
            }
            Field::Address(_) => {
                insts = addresses()
                    .into_iter()
                    .flat_map(|address| vary(&|inst| inst.address = address))
                    .collect();
            }
        }
    }
    insts.retain(|inst| inst.encode().is_some());
    let stride = insts.len().div_ceil(40).max(1);
    let mut insts: Vec<Inst> = insts.into_iter().step_by(stride).collect();
    // Without the stack pointer, these are the instructions of other rows.
    if matches!(op, Op::Add_sp | Op::Sub_sp | Op::Cmp_sp | Op::Mov_sp) {
        insts.iter_mut().for_each(|inst| inst.registers[0] = SP);
    }
    for (at, register) in others {
        let mut inst = insts.first().copied();
        inst.iter_mut()
            .for_each(|inst| inst.registers[at] = register);
        insts.extend(inst.filter(|inst| inst.encode().is_some()));
    }
    insts
}

fn finished(assembly: bool, fill: impl FnOnce(&mut Writer)) -> Vec<u8> {
    let mut writer = Writer::default();
    writer.begin(GlobalId::NONE, assembly, false);
    fill(&mut writer);
    match writer.finish().unwrap().0 {
        Code::Machine(code) => code.bytes,
        Code::Assembly(code) => code.text,
    }
}

fn by_llvm(text: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.s"), text).unwrap();
    let lines = [
        format!("llvm-mc-22 -triple=aarch64 -mattr={FEATURES} -filetype=obj a.s -o a.o"),
        "llvm-objcopy-22 -O binary -j .text a.o a.bin".to_owned(),
    ];
    for line in lines {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap());
        let output = command.args(words).current_dir(&folder).output().unwrap();
        assert!(
            output.status.success(),
            "{:.3000}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
    std::fs::read(folder.path().join("a.bin")).unwrap()
}

fn assert_same(text: &[u8], ours: &[u8], theirs: &[u8]) {
    let lines = str::from_utf8(text).unwrap().lines();
    let words = ours.chunks(4).zip(theirs.chunks(4));
    let wrong: Vec<String> = (lines.zip(words))
        .filter(|(_, (ours, theirs))| ours != theirs)
        .map(|(line, words)| format!("{line} {words:02x?}"))
        .collect();
    assert!(
        wrong.is_empty(),
        "{} differ:\n{:.5000}",
        wrong.len(),
        wrong.join("\n")
    );
    assert_eq!(ours.len(), theirs.len());
}

#[test]
fn every_row_is_encoded_printed_and_read_as_llvm_has_it() {
    let mut insts = Vec::new();
    for &op in Op::ALL.iter().filter(|&&op| op != Op::Adrp) {
        for shape in op.form().shapes.iter() {
            let own = instances(op, shape);
            assert!(!own.is_empty(), "{op:?} {shape:?} has no instance");
            insts.extend(own);
        }
    }
    // LLVM refuses to write the registers that are read-only.
    insts.retain(|inst| inst.op != Op::Msr || inst.numbers[0] >> 7 & 15 == 13);
    let put = |writer: &mut Writer| insts.iter().for_each(|inst| writer.put(inst));
    let (bytes, text) = (finished(false, put), finished(true, put));
    assert_same(&text, &bytes, &by_llvm(&text));
    let read = finished(false, |writer| writer.inline_asm(&text, &[]).unwrap());
    assert_same(&text, &read, &bytes);
}

#[test]
fn branches_and_other_spellings_are_read_as_llvm_reads_them() {
    let text = b"1: b 2f
        bl 1b
        b.ne 1b
        BCS 2f
        cbz w3, 1b
        cbnz x30, 2f
        tbz x1, #63, 1b
        tbnz w1, 3, 2f
        adr x2, 1b
        ldr q7, 2f
        ldr w7, 1b
        mov x0, #-1
        mov w0, 0xffff0000
        mov x9, #0x5555555555555555
        add x1, x2, #-16
        cmp w1, -1
        add sp, sp, #1, lsl #12
        ldr x0, [fp, lr, lsl 3]
        ld1 {v30.4s - v1.4s}, [x0], #64
        cmlt v0.4s, v1.4s, v2.4s
        fmov d0, #1e0
        2: csel x0, x1, x2, cc";
    let read = finished(false, |writer| writer.inline_asm(text, &[]).unwrap());
    assert_same(text, &read, &by_llvm(text));
}

#[test]
fn constants_take_few_instructions_and_have_their_values() {
    let run = |insts: &[Inst]| {
        insts.iter().fold(0, |old: u64, inst| {
            let [number, shift, _] = inst.numbers.map(|number| number as u64);
            assert!(inst.encode().is_some());
            let value = match inst.op {
                Op::Movz => number << shift,
                Op::Movn => !(number << shift),
                Op::Movk => old & !(0xffff << shift) | number << shift,
                _ => number,
            };
            value & rcc_ir::low_mask(inst.shape.bits())
        })
    };
    for (value, count) in [
        (0, 1),
        (u64::MAX, 1),
        (0xffff_fffe, 1),
        (0x1234_5678, 2),
        (0xffff_ffff_0000_1234, 2),
        (0xaaaa_aaaa_aaaa_aaab, 2),
        (0x0101_0101_0101_0101, 1),
        (0x0123_4567_89ab_cdef, 4),
    ] {
        let insts = make_integer(0, value);
        assert_eq!((run(&insts), insts.len()), (value, count));
    }
    assert_eq!(
        make_pattern(0x3f80_0000_3f80_0000, 128).unwrap().op,
        Op::Fmov_singles
    );
    assert_eq!(make_pattern(0x1234_1234_1234_1234, 128), None);
}
