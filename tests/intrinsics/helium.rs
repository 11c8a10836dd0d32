//! Each function of `arm_mve.h`, by itself.

use regex_lite::Regex;

use crate::{Case, HELIUM, Suite};

/// A function of the header.
struct Intrinsic<'h> {
    result: &'h str,
    name: &'h str,
    parameters: Vec<&'h str>,
}

impl Intrinsic<'_> {
    fn widest_lane(&self) -> usize {
        let mentions = |size: &usize| {
            let mut types = self.parameters.iter().chain([&self.result]);
            types.any(|ty| ty.contains(&format!("{}x", 8 * size)))
                || self.name.starts_with(&format!("vctp{}", 8 * size))
        };
        [8, 4, 2].into_iter().find(mentions).unwrap_or(1)
    }

    /// A constant that every function of the kind accepts.
    fn immediate(&self) -> i32 {
        match self.name {
            name if name.contains("_base") => -16,
            name if name.contains("_lane") => 1,
            _ => 4,
        }
    }

    fn argument(&self, index: usize, ty: &str) -> String {
        let (name, own) = (self.name, format!("AT({ty}, {index})"));
        let takes_constant = ["vbicq", "vorrq", "vmvnq"]
            .iter()
            .any(|start| name.starts_with(start));
        match ty {
            "int" => self.immediate().to_string(),
            // What these leave in the lanes that are off is not defined.
            "mve_pred16_t" if name.contains("_x_") => "AT(mve_pred16_t, 7) | 0xffff".to_owned(),
            "mve_pred16_t" => format!("LANES({own}, {})", self.widest_lane()),
            _ if takes_constant && !ty.contains('x') => "0x2100".to_owned(),
            _ if name.contains("_base_wb") && index == 0 => {
                let vector = ty.trim_end_matches([' ', '*']);
                format!(
                    "(*({ty})(out + 64) = (AT({vector}, 0) & 0x78) + (uintptr_t)middle, ({ty})(out + 64))"
                )
            }
            _ if name.contains("_base") && index == 0 => {
                format!("({own} & 0x78) + (uintptr_t)middle")
            }
            _ if name.contains("_offset") && index == 1 => format!("{own} & 0x18"),
            _ if ty.ends_with('*') => format!("({ty})middle"),
            _ => own,
        }
    }

    fn case(&self) -> Case {
        let arguments = self.parameters.iter().enumerate();
        let arguments: Vec<String> = arguments
            .map(|(index, ty)| self.argument(index, ty))
            .collect();
        let store = match self.result {
            "void" => String::new(),
            ty => format!("*({ty} *)out = "),
        };
        // Addresses differ between programs.
        let tidying = match self.name.contains("_base_wb") {
            true => format!("*({})(out + 64) -= (uintptr_t)middle;", self.parameters[0]),
            false => String::new(),
        };
        Case {
            name: self.name.to_owned(),
            body: format!(
                "{store}__arm_{}({}); {tidying}",
                self.name,
                arguments.join(", ")
            ),
        }
    }
}

fn intrinsics(header: &str) -> Vec<Intrinsic<'_>> {
    let pattern = r"__attribute__\(\(__clang_arm_builtin_alias.*\n(\w+) __arm_(\w+)\((.*)\);";
    let declarations = Regex::new(pattern).unwrap();
    let found = declarations.captures_iter(header).map(|found| {
        let (_, [result, name, list]) = found.extract();
        let parameters = list.split(", ").filter(|ty| !matches!(*ty, "" | "void"));
        Intrinsic {
            result,
            name,
            parameters: parameters.collect(),
        }
    });
    found
        .filter(|it| !it.name.starts_with("vuninitialized"))
        .collect()
}

#[test]
fn every_intrinsic_gives_llvms_result() {
    let suite = Suite::new(&HELIUM);
    let header = suite.header();
    let cases: Vec<Case> = intrinsics(&header).iter().map(Intrinsic::case).collect();
    assert!(cases.len() > 2000, "only {} found", cases.len());
    suite.check(&cases);
}
