//! Parses variables, aliases and the headers of functions.

use std::sync::Arc;

use rcc_ir::*;

use super::Result;
use super::names::Name;
use super::parser::Parser;

/// The offset of each parameter's name, if it has one.
pub(super) type ParameterNames = Vec<Option<usize>>;

impl<'t> Parser<'_, 't> {
    /// `@name = ...`: a variable, alias or ifunc.
    pub fn variable(&mut self) -> Result<Global> {
        let mut global = Global::new(self.name(b'@')?.text().into(), GlobalKind::Removed);
        self.expect(b'=')?;
        let linkage = self.linkage_and_visibility(&mut global);
        global.thread_local = self.thread_local()?;
        self.unnamed_addr(&mut global);
        global.address_space = self.address_space()?.unwrap_or(0);
        let externally_initialized = self.eat_word("externally_initialized");
        let start = **self;
        global.kind = match self.word() {
            word @ (b"global" | b"constant") => {
                let ty = self.ty()?;
                let is_defined = !matches!(linkage, Some(Linkage::External | Linkage::ExternWeak));
                GlobalKind::Variable {
                    ty,
                    initializer: is_defined.then(|| self.constant(ty)).transpose()?,
                    constant: word == b"constant",
                    externally_initialized,
                }
            }
            word @ (b"alias" | b"ifunc") => {
                let (ty, target) = self.alias_target()?;
                global.address_space = target.ty.address_space().unwrap_or(0);
                match word {
                    b"alias" => GlobalKind::Alias {
                        ty,
                        aliasee: target,
                    },
                    _ => GlobalKind::IFunc { resolver: target },
                }
            }
            _ => return Err(start.expected("'global', 'constant', 'alias' or 'ifunc'")),
        };
        while self.eat(b',') {
            if !self.property(&mut global)? {
                return Err(self.expected("a property of the variable"));
            }
        }
        self.function_attributes(&mut FunctionAttributes::default())?;
        Ok(global)
    }

    /// The value type, which is `void` for a function, and the target.
    fn alias_target(&mut self) -> Result<(Type, Constant)> {
        let mut ty = self.ty()?;
        if self.peek() == b'(' {
            self.parameter_types()?;
            ty = Type::VOID;
        }
        self.expect(b',')?;
        // An expression stands here without its type.
        let target_type = if self.is_at_type() {
            self.ty()?
        } else {
            Type::PTR
        };
        Ok((ty, self.constant(target_type)?))
    }

    /// `define` or `declare`, up to the body.
    pub fn function_header(&mut self) -> Result<(Global, ParameterNames)> {
        let defined = self.word() == b"define";
        let mut global = Global::new(BString::default(), GlobalKind::Removed);
        while self.peek() == b'!' {
            self.global_attachment(&mut global.attachments)?;
        }
        self.linkage_and_visibility(&mut global);
        let mut signature = Signature::new(Type::VOID, &[]);
        signature.convention = self.convention()?;
        self.param_attributes(&mut signature.result)?;
        signature.result.ty = self.ty()?;
        global.name = self.name(b'@')?.text().into();
        let names = self.parameters(&mut signature)?;
        self.unnamed_addr(&mut global);
        global.address_space = self.address_space()?.unwrap_or(0);
        let mut personality = None;
        loop {
            self.function_attributes(&mut signature.attributes)?;
            if self.eat_word("personality") {
                personality = Some(self.typed_constant()?);
            } else if self.peek() == b'!' && !defined || !self.property(&mut global)? {
                break;
            }
        }
        global.kind = GlobalKind::Function {
            signature: Arc::new(signature),
            defined,
            personality,
        };
        Ok((global, names))
    }

    fn parameters(&mut self, signature: &mut Signature) -> Result<ParameterNames> {
        let (mut names, mut first) = (Vec::new(), true);
        self.expect(b'(')?;
        while self.in_list(b')', &mut first)? {
            if self.eat_word("...") {
                signature.fixed_params = Some(names.len() as u32);
                self.expect(b')')?;
                break;
            }
            let mut param = Param::new(self.ty()?);
            self.param_attributes(&mut param)?;
            signature.params.push(param);
            let name = (self.peek() == b'%').then_some(self.offset());
            if name.is_some() {
                self.name(b'%')?;
            }
            names.push(name);
        }
        Ok(names)
    }

    /// Returns the linkage if the text states one.
    fn linkage_and_visibility(&mut self, global: &mut Global) -> Option<Linkage> {
        let linkage = self.keyword(Linkage::from_keyword);
        global.linkage = linkage.unwrap_or(Linkage::External);
        global.dso_local = self.eat_word("dso_local");
        self.eat_word("dso_preemptable");
        let visibility = self.keyword(Visibility::from_keyword);
        global.visibility = visibility.unwrap_or(Visibility::Default);
        let storage = self.keyword(DllStorage::from_keyword);
        global.dll_storage = storage.unwrap_or(DllStorage::Default);
        linkage
    }

    fn thread_local(&mut self) -> Result<Option<TlsModel>> {
        if !self.eat_word("thread_local") {
            return Ok(None);
        }
        if self.peek() != b'(' {
            return Ok(Some(TlsModel::GeneralDynamic));
        }
        self.in_parentheses(|parser| {
            let model = parser.keyword(TlsModel::from_keyword);
            let model = model.ok_or_else(|| parser.expected("a thread-local model"))?;
            Ok(Some(model))
        })
    }

    fn unnamed_addr(&mut self, global: &mut Global) {
        let unnamed_addr = self.keyword(UnnamedAddr::from_keyword);
        global.unnamed_addr = unnamed_addr.unwrap_or(UnnamedAddr::No);
    }

    /// A section, alignment, comdat or attachment. False if none comes next.
    fn property(&mut self, global: &mut Global) -> Result<bool> {
        let start = **self;
        match self.word() {
            b"align" => global.align = Some(self.alignment()?),
            b"section" => {
                let name = self.string()?;
                global.section = (!name.is_empty()).then(|| name.as_ref().into());
            }
            b"comdat" => global.comdat = Some(self.comdat_reference(&global.name)?),
            b"no_sanitize_address" | b"no_sanitize_hwaddress" => {}
            b"code_model" if *self.string()? == *b"small" => {}
            b"code_model"
            | b"gc"
            | b"partition"
            | b"sanitize_address_dyninit"
            | b"sanitize_memtag" => return Err(start.refuse_word("property")),
            [] if self.peek() == b'!' => self.global_attachment(&mut global.attachments)?,
            _ => {
                **self = start;
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn comdat_reference(&mut self, own_name: &[u8]) -> Result<ComdatId> {
        let start = **self;
        let name = match self.peek() {
            b'(' => self.in_parentheses(|parser| parser.name(b'$'))?,
            _ => Name::Text(own_name.into()),
        };
        let found = self.symbols.comdats.get(&name.spelling()).copied();
        found.ok_or_else(|| start.error(format_args!("the comdat ${name} is not defined")))
    }
}
