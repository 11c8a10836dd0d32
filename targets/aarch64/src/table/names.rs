//! The numbers that are written as words: barriers, prefetches, system registers and operations.

use rcc_codegen::flags::Condition;

use super::Number;

const fn system(op0: i64, op1: i64, n: i64, m: i64, op2: i64) -> i64 {
    op0 << 14 | op1 << 11 | n << 7 | m << 3 | op2
}

#[rustfmt::skip]
const BARRIERS: &[(&str, i64)] = &[
    ("oshld", 1), ("oshst", 2), ("osh", 3), ("nshld", 5), ("nshst", 6), ("nsh", 7), ("ishld", 9),
    ("ishst", 10), ("ish", 11), ("ld", 13), ("st", 14), ("sy", 15),
];

#[rustfmt::skip]
const PREFETCHES: &[(&str, i64)] = &[
    ("pldl1keep", 0), ("pldl1strm", 1), ("pldl2keep", 2), ("pldl2strm", 3), ("pldl3keep", 4),
    ("pldl3strm", 5), ("plil1keep", 8), ("plil1strm", 9), ("plil2keep", 10), ("plil2strm", 11),
    ("plil3keep", 12), ("plil3strm", 13), ("pstl1keep", 16), ("pstl1strm", 17), ("pstl2keep", 18),
    ("pstl2strm", 19), ("pstl3keep", 20), ("pstl3strm", 21),
];

const TARGETS: &[(&str, i64)] = &[("c", 1), ("j", 2), ("jc", 3)];

const STATES: &[(&str, i64)] = &[
    ("spsel", system(0, 0, 4, 0, 5)),
    ("daifset", system(0, 3, 4, 0, 6)),
    ("daifclr", system(0, 3, 4, 0, 7)),
];

const DATA_CACHE: &[(&str, i64)] = &[
    ("ivac", system(0, 0, 7, 6, 1)),
    ("isw", system(0, 0, 7, 6, 2)),
    ("csw", system(0, 0, 7, 10, 2)),
    ("cisw", system(0, 0, 7, 14, 2)),
    ("zva", system(0, 3, 7, 4, 1)),
    ("cvac", system(0, 3, 7, 10, 1)),
    ("cvau", system(0, 3, 7, 11, 1)),
    ("civac", system(0, 3, 7, 14, 1)),
];

const CODE_CACHE: &[(&str, i64)] = &[("ivau", system(0, 3, 7, 5, 1))];

/// Any other is written as `s3_0_c1_c0_0`.
const REGISTERS: &[(&str, i64)] = &[
    ("midr_el1", system(3, 0, 0, 0, 0)),
    ("mpidr_el1", system(3, 0, 0, 0, 5)),
    ("revidr_el1", system(3, 0, 0, 0, 6)),
    ("id_aa64pfr0_el1", system(3, 0, 0, 4, 0)),
    ("id_aa64pfr1_el1", system(3, 0, 0, 4, 1)),
    ("id_aa64dfr0_el1", system(3, 0, 0, 5, 0)),
    ("id_aa64isar0_el1", system(3, 0, 0, 6, 0)),
    ("id_aa64isar1_el1", system(3, 0, 0, 6, 1)),
    ("id_aa64isar2_el1", system(3, 0, 0, 6, 2)),
    ("id_aa64mmfr0_el1", system(3, 0, 0, 7, 0)),
    ("id_aa64mmfr1_el1", system(3, 0, 0, 7, 1)),
    ("id_aa64mmfr2_el1", system(3, 0, 0, 7, 2)),
    ("sctlr_el1", system(3, 0, 1, 0, 0)),
    ("cpacr_el1", system(3, 0, 1, 0, 2)),
    ("ttbr0_el1", system(3, 0, 2, 0, 0)),
    ("ttbr1_el1", system(3, 0, 2, 0, 1)),
    ("tcr_el1", system(3, 0, 2, 0, 2)),
    ("spsr_el1", system(3, 0, 4, 0, 0)),
    ("elr_el1", system(3, 0, 4, 0, 1)),
    ("sp_el0", system(3, 0, 4, 1, 0)),
    ("currentel", system(3, 0, 4, 2, 2)),
    ("esr_el1", system(3, 0, 5, 2, 0)),
    ("far_el1", system(3, 0, 6, 0, 0)),
    ("mair_el1", system(3, 0, 10, 2, 0)),
    ("vbar_el1", system(3, 0, 12, 0, 0)),
    ("tpidr_el1", system(3, 0, 13, 0, 4)),
    ("ctr_el0", system(3, 3, 0, 0, 1)),
    ("dczid_el0", system(3, 3, 0, 0, 7)),
    ("nzcv", system(3, 3, 4, 2, 0)),
    ("daif", system(3, 3, 4, 2, 1)),
    ("fpcr", system(3, 3, 4, 4, 0)),
    ("fpsr", system(3, 3, 4, 4, 1)),
    ("pmccntr_el0", system(3, 3, 9, 13, 0)),
    ("tpidr_el0", system(3, 3, 13, 0, 2)),
    ("tpidrro_el0", system(3, 3, 13, 0, 3)),
    ("cntfrq_el0", system(3, 3, 14, 0, 0)),
    ("cntpct_el0", system(3, 3, 14, 0, 1)),
    ("cntvct_el0", system(3, 3, 14, 0, 2)),
    ("cntp_tval_el0", system(3, 3, 14, 2, 0)),
    ("cntp_ctl_el0", system(3, 3, 14, 2, 1)),
    ("cntv_tval_el0", system(3, 3, 14, 3, 0)),
    ("cntv_ctl_el0", system(3, 3, 14, 3, 1)),
];

impl Number {
    /// The words for its values, if it has any.
    pub fn words(self) -> &'static [(&'static str, i64)] {
        match self {
            Number::Barrier => BARRIERS,
            Number::Prefetch => PREFETCHES,
            Number::Targets => TARGETS,
            Number::State => STATES,
            Number::DataCache => DATA_CACHE,
            Number::CodeCache => CODE_CACHE,
            Number::System => REGISTERS,
            _ => &[],
        }
    }

    pub fn value_of(self, word: &str) -> Option<i64> {
        match self {
            Number::Condition | Number::Opposite => Condition::named(word).map(|it| it as i64),
            Number::System => system_register(word),
            _ => look_up(self.words(), word),
        }
    }
}

fn look_up(words: &[(&str, i64)], word: &str) -> Option<i64> {
    words
        .iter()
        .find(|entry| entry.0 == word)
        .map(|entry| entry.1)
}

/// `name` is in lower case.
pub fn system_register(name: &str) -> Option<i64> {
    look_up(REGISTERS, name).or_else(|| {
        let mut parts = name.split('_');
        let mut next = |prefix: &str, limit: u8| {
            let number: u8 = parts.next()?.strip_prefix(prefix)?.parse().ok()?;
            (number < limit).then_some(i64::from(number))
        };
        let number = system(
            next("s", 4)?,
            next("", 8)?,
            next("c", 16)?,
            next("c", 16)?,
            next("", 8)?,
        );
        parts.next().is_none().then_some(number)
    })
}

/// The spelling that every register has.
pub fn system_register_name(number: i64) -> String {
    let [op0, op1, n, m, op2] =
        [(14, 3), (11, 7), (7, 15), (3, 15), (0, 7)].map(|(at, mask)| number >> at & mask);
    format!("s{op0}_{op1}_c{n}_c{m}_{op2}")
}
