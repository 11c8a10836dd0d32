//! Each function and macro of `arm_neon.h` for the base architecture and its common extensions.

use std::collections::BTreeMap;

use regex_lite::Regex;

use crate::{Case, NEON, Suite};

const EXTENSIONS: [&str; 6] = ["neon", "aes", "sha2", "sha3", "dotprod", "v8.1a"];
/// The macros do not say what they need, so the other extensions are known by their names.
const OTHERS: &str = r"mf8|bf16|bfd|f16|fpm|cmla|cadd|luti|ldap1|stl1|vsm[34]|s?us?dot|fml[as]l|rnd(32|64)|amax|amin|scale";

fn case(name: &str, result: Option<&str>, types: &[Option<&str>]) -> Case {
    let has_one_lane = types.iter().flatten().any(|ty| ty.contains("x1"));
    let argument = |(index, ty): (usize, &Option<&str>)| match ty {
        Some(ty) => format!("AT({ty}, {index})"),
        None if index == 0 && (name.starts_with("vld") || name.starts_with("vst")) => {
            "(void *)middle".to_owned()
        }
        None if index == 0 => "AT(uint64_t, 0)".to_owned(),
        None => u8::from(!has_one_lane || name.contains("_n_")).to_string(),
    };
    let arguments: Vec<String> = types.iter().enumerate().map(argument).collect();
    let store = result.map_or(String::new(), |ty| format!("*({ty} *)out = "));
    // Which of two NaNs comes out of a product depends on the order of its factors.
    let tidying = match result
        .and_then(|ty| ty.get(..7))
        .filter(|ty| ty.starts_with("float"))
    {
        Some(lane) if name.starts_with("vfm") || name.starts_with("vml") => {
            format!(
                "for ({lane}_t *x = (void *)out; (char *)x < out + 16; x++) if (*x != *x) *x = 0;"
            )
        }
        _ => String::new(),
    };
    Case {
        name: name.to_owned(),
        body: format!("{store}{name}({}); {tidying}", arguments.join(", ")),
    }
}

fn functions(header: &str) -> Vec<Case> {
    let pattern =
        Regex::new(r#"(?m)^__ai __attribute__\(\(target\("(.*)"\)\)\) (\w+) (v\w+)\((.*)\) \{"#)
            .unwrap();
    let found = pattern.captures_iter(header).filter_map(|found| {
        let (_, [features, result, name, list]) = found.extract();
        let types: Vec<_> = list
            .split(", ")
            .map(|parameter| parameter.split(' ').next())
            .collect();
        let is_known = features
            .split(',')
            .all(|feature| EXTENSIONS.contains(&feature));
        is_known.then(|| case(name, Some(result), &types))
    });
    found.collect()
}

/// A macro copies each argument that is no constant or address to a variable of its type.
fn macros(header: &str) -> Vec<Case> {
    let pattern = Regex::new(r"(?m)^#define (v\w+)\((.*)\) __extension__ \(\{ \\\n((?:  \w+ __[rs]\w+(?: = \w+)?; \\\n)*)").unwrap();
    let found = pattern.captures_iter(header).map(|found| {
        let (_, [name, list, variables]) = found.extract();
        let type_of = |wanted: &str| {
            let line = variables.lines().find(|line| line.contains(wanted))?;
            line.split_whitespace().next()
        };
        let types: Vec<_> = list
            .split(", ")
            .map(|parameter| type_of(&format!("= {parameter};")))
            .collect();
        case(name, type_of(" __ret"), &types)
    });
    found.collect()
}

#[test]
fn every_intrinsic_gives_llvms_result() {
    let suite = Suite::new(&NEON);
    let (header, others) = (suite.header(), Regex::new(OTHERS).unwrap());
    let all = functions(&header).into_iter().chain(macros(&header));
    let wanted =
        all.filter(|case| !others.is_match(&case.name) && !case.name.starts_with("vreinterpret"));
    // Most are defined once for each byte order.
    let cases: BTreeMap<String, Case> = wanted.map(|case| (case.name.clone(), case)).collect();
    assert!(cases.len() > 3000, "only {} found", cases.len());
    suite.check(&cases.into_values().collect::<Vec<_>>());
}
