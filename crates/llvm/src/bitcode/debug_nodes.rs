//! The fields of each kind of debug node, so that a record becomes the node that its text would.
//!
//! A release adds fields at the end of a record. Those that DWARF has no use for are left out here.

use rcc_ir::*;
use rustc_hash::FxHashMap;

use super::metadata::Operands;
use super::stream::Fields;
use super::{types, unknown};

/// How a field is stored. Unless it is `Required`, it is left out when it is zero or null.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Reference,
    RequiredReference,
    RequiredString,
    Number,
    RequiredNumber,
    Signed,
    Boolean,
    /// A reference, which gives a number if it is to a constant.
    Bound,
    /// A number, but since LLVM 21 a `Bound`, which this bit of the first field tells.
    Size(u64),
    ChecksumKind,
    /// The highest bit tells DWARF 6's numbers.
    Language,
    Unused,
}

use Form::*;

type Field = (&'static str, Form);

const TAG: Field = ("tag", Number);
const NAME: Field = ("name", Reference);
const LINKAGE_NAME: Field = ("linkageName", Reference);
const SCOPE: Field = ("scope", Reference);
const FILE: Field = ("file", Reference);
const LINE: Field = ("line", Number);
const TYPE: Field = ("type", Reference);
const SIZE: Field = ("size", Size(2));
const ALIGN: Field = ("align", Number);
const FLAGS: Field = ("flags", Number);
const ENCODING: Field = ("encoding", Number);
const ELEMENTS: Field = ("elements", Reference);
const TEMPLATE: Field = ("templateParams", Reference);
const DECLARATION: Field = ("declaration", Reference);
const UNUSED: Field = ("", Unused);
#[rustfmt::skip]
const BOUNDS: &[Field] =
    &[("count", Bound), ("lowerBound", Bound), ("upperBound", Bound), ("stride", Bound)];

const ENUMERATOR: u32 = 14;
const NAMESPACE: u32 = 24;

/// Each record's code, its kind, and the fields after the first, which holds `distinct`.
#[rustfmt::skip]
const SCHEMAS: &[(u32, &str, &[Field])] = &[
    (12, "GenericDINode", &[TAG]),
    (13, "DISubrange", BOUNDS),
    (ENUMERATOR, "DIEnumerator", &[UNUSED, ("name", RequiredString)]),
    (15, "DIBasicType", &[TAG, NAME, SIZE, ALIGN, ENCODING, FLAGS]),
    (16, "DIFile", &[
        ("filename", RequiredString), ("directory", RequiredString), ("checksumkind", ChecksumKind),
        ("checksum", Reference), ("source", Reference),
    ]),
    (17, "DIDerivedType", &[
        TAG, NAME, FILE, LINE, SCOPE, ("baseType", RequiredReference), SIZE, ALIGN,
        ("offset", Size(2)), FLAGS, ("extraData", Reference),
    ]),
    (18, "DICompositeType", &[
        TAG, NAME, FILE, LINE, SCOPE, ("baseType", Reference), ("size", Size(4)), ALIGN,
        ("offset", Size(4)), FLAGS, ELEMENTS, ("runtimeLang", Number), ("vtableHolder", Reference),
        TEMPLATE, ("identifier", Reference), ("discriminator", Reference),
        ("dataLocation", Reference), ("associated", Reference), ("allocated", Reference),
        ("rank", Bound),
    ]),
    (19, "DISubroutineType", &[FLAGS, ("types", RequiredReference), ("cc", Number)]),
    (20, "DICompileUnit", &[
        ("language", Language), FILE, ("producer", Reference), ("isOptimized", Boolean),
        ("flags", Reference), ("runtimeVersion", Number), ("splitDebugFilename", Reference),
        ("emissionKind", Number), ("enums", Reference), ("retainedTypes", Reference), UNUSED,
        ("globals", Reference), ("imports", Reference), ("dwoId", Number), ("macros", Reference),
        ("splitDebugInlining", Boolean), UNUSED, ("nameTableKind", Number),
    ]),
    (21, "DISubprogram", &[
        SCOPE, NAME, LINKAGE_NAME, FILE, LINE, TYPE, ("scopeLine", Number),
        ("containingType", Reference), ("spFlags", RequiredNumber), ("virtualIndex", Number), FLAGS,
        ("unit", Reference), TEMPLATE, DECLARATION, ("retainedNodes", Reference),
        ("thisAdjustment", Signed), ("thrownTypes", Reference), UNUSED, UNUSED,
        ("keyInstructions", Boolean),
    ]),
    (22, "DILexicalBlock", &[SCOPE, FILE, LINE, ("column", Number)]),
    (23, "DILexicalBlockFile", &[SCOPE, FILE, ("discriminator", RequiredNumber)]),
    (NAMESPACE, "DINamespace", &[("scope", RequiredReference), NAME]),
    (25, "DITemplateTypeParameter", &[NAME, ("type", RequiredReference), ("defaulted", Boolean)]),
    (26, "DITemplateValueParameter", &[
        TAG, NAME, TYPE, ("defaulted", Boolean), ("value", RequiredReference),
    ]),
    (27, "DIGlobalVariable", &[
        SCOPE, NAME, LINKAGE_NAME, FILE, LINE, TYPE, ("isLocal", Boolean),
        ("isDefinition", Boolean), DECLARATION, TEMPLATE, ALIGN,
    ]),
    (28, "DILocalVariable", &[SCOPE, NAME, FILE, LINE, TYPE, ("arg", Number), FLAGS, ALIGN]),
    (30, "DIObjCProperty", &[NAME, FILE, LINE]),
    (31, "DIImportedEntity", &[TAG, SCOPE, ("entity", Reference), LINE, NAME, FILE, ELEMENTS]),
    (32, "DIModule", &[FILE, ("scope", RequiredReference), ("name", RequiredString)]),
    (33, "DIMacro", &[("type", Number), LINE, ("name", RequiredString), ("value", Reference)]),
    (34, "DIMacroFile", &[("type", Number), LINE, FILE, ("nodes", Reference)]),
    (37, "DIGlobalVariableExpression", &[("var", Reference), ("expr", Reference)]),
    (40, "DILabel", &[
        SCOPE, ("name", RequiredString), ("file", RequiredReference), ("line", RequiredNumber),
        ("column", Number),
    ]),
    (41, "DIStringType", &[
        TAG, NAME, ("stringLength", Reference), ("stringLengthExpression", Reference),
        ("stringLocationExpression", Reference), SIZE, ALIGN, ENCODING,
    ]),
    (44, "DICommonBlock", &[SCOPE, DECLARATION, NAME, FILE, LINE]),
    (45, "DIGenericSubrange", BOUNDS),
    (48, "DISubrangeType", &[
        NAME, FILE, LINE, SCOPE, SIZE, ALIGN, FLAGS, ("baseType", Reference), ("lowerBound", Bound),
        ("upperBound", Bound), ("stride", Bound), ("bias", Bound),
    ]),
    (49, "DIFixedPointType", &[TAG, NAME, SIZE, ALIGN, ENCODING, FLAGS]),
];

/// The schemas, with words that all nodes share.
pub struct Schemas {
    by_code: FxHashMap<u32, (Word, Vec<(Word, Form)>)>,
    booleans: [Word; 2],
}

impl Schemas {
    pub fn new() -> Self {
        let with_words = |&(code, kind, fields): &(u32, &str, &[Field])| {
            let fields = fields.iter().map(|&(name, form)| (name.into(), form));
            (code, (kind.into(), fields.collect()))
        };
        Schemas {
            by_code: SCHEMAS.iter().map(with_words).collect(),
            booleans: ["false".into(), "true".into()],
        }
    }

    pub fn expression(&self, fields: Fields<'_>) -> MetadataNode {
        let element = |&number: &u64| MetadataField {
            name: None,
            value: MetadataValue::Number(number.into()),
        };
        MetadataNode {
            distinct: false,
            kind: Some("DIExpression".into()),
            fields: fields.0.iter().skip(1).map(element).collect(),
        }
    }

    pub fn node(
        &self,
        code: u32,
        operands: Operands<'_, '_>,
        mut stored: Fields<'_>,
    ) -> Result<MetadataNode> {
        let schema = self.by_code.get(&code);
        let (kind, schema) = schema.ok_or_else(|| unknown("kind of metadata", code))?;
        let header = stored.next()?;
        let mut fields = Vec::with_capacity(schema.len());
        for ((name, form), &field) in schema.iter().zip(stored.0) {
            let name = match form {
                Language if field >> 63 == 1 => &"sourceLanguageName".into(),
                _ => name,
            };
            let value = self.value(*form, field, header, operands)?;
            fields.extend(value.map(|value| named(name.clone(), value)));
        }
        let flag = || self.boolean(header & 2 != 0);
        match code {
            NAMESPACE => fields.push(named("exportSymbols".into(), flag())),
            ENUMERATOR => {
                fields.push(named("value".into(), enumerator(stored, header & 2 != 0)?));
                fields.push(named("isUnsigned".into(), flag()));
            }
            _ => {}
        }
        Ok(MetadataNode {
            distinct: header & 1 == 1,
            kind: Some(kind.clone()),
            fields: fields.into(),
        })
    }

    fn boolean(&self, value: bool) -> MetadataValue {
        MetadataValue::Word(self.booleans[usize::from(value)].clone())
    }

    fn value(
        &self,
        form: Form,
        field: u64,
        header: u64,
        operands: Operands<'_, '_>,
    ) -> Result<Option<MetadataValue>> {
        let number = |number: i128| Some(MetadataValue::Number(number));
        Ok(match form {
            Unused => None,
            Boolean => Some(self.boolean(field != 0)),
            RequiredNumber => number(field.into()),
            Language => number((field & 0xffff).into()),
            RequiredReference => operands.get(field)?,
            RequiredString if field == 0 => Some(MetadataValue::String(BString::default())),
            _ if field == 0 => None,
            Reference | RequiredString => operands.get(field)?,
            Size(bit) if header & bit == 0 => number(field.into()),
            Number => number(field.into()),
            Signed => number((field as i32).into()),
            Bound | Size(_) => match operands.get(field)? {
                Some(MetadataValue::Constant(constant)) => {
                    let bound = constant.as_bits().and_then(WideInt::to_i64);
                    bound.and_then(|bound| number(bound.into()))
                }
                other => other,
            },
            ChecksumKind => {
                let kind = ["CSK_MD5", "CSK_SHA1", "CSK_SHA256"].get(field as usize - 1);
                kind.map(|&kind| MetadataValue::Word(kind.into()))
            }
        })
    }
}

fn named(name: Word, value: MetadataValue) -> MetadataField {
    MetadataField {
        name: Some(name),
        value,
    }
}

fn enumerator(mut stored: Fields<'_>, is_unsigned: bool) -> Result<MetadataValue> {
    let [width, _name] = stored.array()?;
    let bits = stored.into_integer(types::integer(width.max(1))?.scalar_bits());
    let value = match is_unsigned {
        true => bits.to_big(),
        false => bits.to_big_signed(),
    };
    let digits = |_| MetadataValue::Word(value.to_string().into());
    Ok(i128::try_from(&value).map_or_else(digits, MetadataValue::Number))
}
