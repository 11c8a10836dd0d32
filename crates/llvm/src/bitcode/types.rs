//! Reads the table of types. A typed pointer of old is read as `ptr`.

use rcc_ir::*;

use super::stream::{Fields, Records};
use super::{damaged, entry, unknown};

const ENTRY_COUNT: u32 = 1;
const OPAQUE: u32 = 6;
const INTEGER: u32 = 7;
const TYPED_POINTER: u32 = 8;
const ARRAY: u32 = 11;
const VECTOR: u32 = 12;
const STRUCT: u32 = 18;
const NAME: u32 = 19;
const NAMED_STRUCT: u32 = 20;
const FUNCTION: u32 = 21;
const POINTER: u32 = 25;
const EXTENSION: u32 = 26;

pub struct FunctionType {
    pub result: Type,
    pub params: Vec<Type>,
    pub is_variadic: bool,
}

enum TypeEntry {
    Value(Type),
    Function(FunctionType),
    Refused(Error),
}

pub struct TypeTable(Vec<TypeEntry>);

impl TypeTable {
    pub fn read(types: &Types, records: &Records) -> Result<Self> {
        let (mut table, mut name) = (TypeTable(Vec::new()), None);
        for (code, fields) in records.iter() {
            let read = match code {
                ENTRY_COUNT => continue,
                NAME => {
                    name = Some(fields.into_text());
                    continue;
                }
                FUNCTION => table.function_type(fields).map(TypeEntry::Function),
                OPAQUE | NAMED_STRUCT | EXTENSION => {
                    let name = name.take().filter(|name| !name.is_empty());
                    let name = name.unwrap_or_else(|| format!("type.{}", table.0.len()).into());
                    let composite = table.named(code, name, fields);
                    (composite.and_then(|composite| types.intern(composite))).map(TypeEntry::Value)
                }
                _ => table.unnamed(types, code, fields).map(TypeEntry::Value),
            };
            table.0.push(read.unwrap_or_else(TypeEntry::Refused));
        }
        Ok(table)
    }

    #[inline]
    pub fn get(&self, number: u64) -> Result<Type> {
        match entry(&self.0, number, "type")? {
            TypeEntry::Value(ty) => Ok(*ty),
            TypeEntry::Function(_) => Err(damaged("a value has a function type")),
            TypeEntry::Refused(error) => Err(error.clone()),
        }
    }

    #[inline]
    pub fn function(&self, number: u64) -> Result<&FunctionType> {
        match entry(&self.0, number, "type")? {
            TypeEntry::Function(ty) => Ok(ty),
            TypeEntry::Value(_) => Err(damaged("a function has no function type")),
            TypeEntry::Refused(error) => Err(error.clone()),
        }
    }

    /// What an alias points to, which is `void` for a function.
    pub fn pointee(&self, number: u64) -> Result<Type> {
        match self.function(number) {
            Ok(_) => Ok(Type::VOID),
            Err(_) => self.get(number),
        }
    }

    fn function_type(&self, mut fields: Fields<'_>) -> Result<FunctionType> {
        let [is_variadic, result] = fields.array()?;
        let params = fields.0.iter().map(|&param| self.get(param));
        Ok(FunctionType {
            result: self.get(result)?,
            params: params.collect::<Result<_>>()?,
            is_variadic: is_variadic != 0,
        })
    }

    fn member(&self, number: u64) -> Result<Type> {
        match self.get(number)? {
            ty if ty.is_primitive() || ty.is_composite() => Ok(ty),
            ty => Err(Error::new(format!("an aggregate cannot hold {ty}"))),
        }
    }

    fn members(&self, fields: Fields<'_>) -> Result<Box<[Type]>> {
        fields.0.iter().map(|&member| self.member(member)).collect()
    }

    fn structure(&self, name: Option<BString>, mut fields: Fields<'_>) -> Result<Composite> {
        Ok(Composite::Struct {
            name,
            packed: fields.next()? != 0,
            fields: self.members(fields)?,
        })
    }

    fn named(&self, code: u32, name: BString, mut fields: Fields<'_>) -> Result<Composite> {
        match code {
            OPAQUE => Ok(Composite::Opaque { name }),
            NAMED_STRUCT => self.structure(Some(name), fields),
            _ => {
                let types = fields.counted()?.0.iter().map(|&ty| self.get(ty));
                Ok(Composite::Extension {
                    name,
                    types: types.collect::<Result<_>>()?,
                    integers: fields.0.iter().map(|&integer| integer as u32).collect(),
                })
            }
        }
    }

    fn unnamed(&self, types: &Types, code: u32, mut fields: Fields<'_>) -> Result<Type> {
        match code {
            INTEGER => integer(fields.next()?),
            POINTER => pointer(fields.next()?),
            TYPED_POINTER => pointer(fields.optional_array::<2>()[1]),
            ARRAY => {
                let [length, element] = fields.array()?;
                types.array(self.member(element)?, length)
            }
            VECTOR => match fields.optional_array() {
                [lanes, element, 0] => crate::construct::vector_type(self.get(element)?, lanes),
                _ => Err(Error::unsupported("a scalable vector")),
            },
            STRUCT => types.intern(self.structure(None, fields)?),
            _ => simple_type(code),
        }
    }
}

fn simple_type(code: u32) -> Result<Type> {
    Ok(match code {
        2 => Type::VOID,
        3 => Type::F32,
        4 => Type::F64,
        5 => Type::LABEL,
        10 => Type::F16,
        13 => Type::F80,
        14 => Type::F128,
        15 => return Err(Error::unsupported("the type 'ppc_fp128'")),
        16 => Type::METADATA,
        17 => Type::I64.vector(1),
        22 => Type::TOKEN,
        23 => Type::BF16,
        24 => return Err(Error::unsupported("the type 'x86_amx'")),
        _ => return Err(unknown("kind of type", code)),
    })
}

pub fn integer(bits: u64) -> Result<Type> {
    let limit = Type::MAX_INT_BITS;
    match u32::try_from(bits) {
        Ok(0) => Err(damaged("an integer has no bits")),
        Ok(bits) if bits <= limit => Ok(Type::int(bits)),
        _ => Err(Error::new(format!(
            "the integer is wider than the limit of {limit} bits"
        ))),
    }
}

pub fn pointer(address_space: u64) -> Result<Type> {
    let space = u16::try_from(address_space).map(|space| Type::pointer(space.into()));
    space.map_err(|_| Error::unsupported(format_args!("the address space {address_space}")))
}
