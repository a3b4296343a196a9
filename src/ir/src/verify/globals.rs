//! Linkage, variables, aliases and function headers.

use super::{Check, Verifier};
use crate::{
    Alias, AttrKind, AttrPosition, CallingConv, ConstId, ConstKind, DllStorage, Function, Global,
    GlobalId, GlobalKind, Linkage, Type, TypeId, Variable, Visibility,
};

impl<'m> Verifier<'m> {
    pub(super) fn global(&mut self, id: GlobalId) -> Check {
        let global = &self.module[id];
        linkage(global)?;
        global.header_constants().try_for_each(|constant| self.constant(constant))?;
        self.global_attachments(id, global)?;
        match &global.kind {
            GlobalKind::Function(function) => self.function(global, function),
            GlobalKind::Variable(variable) => self.variable(id, global, variable),
            GlobalKind::Alias(alias) => self.alias(id, global, alias),
            GlobalKind::IFunc(ifunc) => self.ifunc(global, ifunc),
        }
    }

    fn variable(&mut self, id: GlobalId, global: &Global, variable: &Variable) -> Check {
        let (cx, ty) = (self.cx, variable.ty);
        let facts = self.facts(ty)?;
        require!(
            cx[ty].is_value() && !matches!(cx[ty], Type::Token | Type::X86Amx) && !facts.scalable,
            "a variable cannot have type `{}`",
            cx.show_type(ty)
        );
        if let Some(init) = variable.init {
            self.require_type("the initializer", cx[init].ty, ty)?;
            self.require_sized(ty)?;
        }
        match global.linkage {
            Linkage::Appending => {
                require!(matches!(cx[ty], Type::Array { .. }), "only an array can be `appending`")
            }
            Linkage::Common => require!(
                variable.init.is_some_and(|init| self.is_all_zero(init))
                    && !variable.is_constant
                    && global.comdat.is_none(),
                "a `common` variable starts as zero, is not constant and has no comdat"
            ),
            _ => {}
        }
        let is_list = variable.init.is_none() || global.linkage == Linkage::Appending;
        let element = cx[ty].element(0).filter(|_| matches!(cx[ty], Type::Array { .. }));
        match &**self.module.name(id) {
            b"llvm.global_ctors" | b"llvm.global_dtors" => require!(
                is_list
                    && element.is_none_or(|entry| {
                        matches!(*cx[entry].members(), [TypeId::I32, code, data] if cx[code].is_ptr() && cx[data].is_ptr())
                    }),
                "this list must be `appending`, and hold `{{ i32, ptr, ptr }}`"
            ),
            b"llvm.used" | b"llvm.compiler.used" => {
                let names_global = |&entry: &ConstId| {
                    let global = cx[self.without_casts(entry)].as_global();
                    global.is_some_and(|global| self.module[global].name().is_some())
                };
                let lists_globals = |init: ConstId| {
                    Some(cx[init].children().len() as u64) == cx[ty].element_count()
                        && cx[init].children().iter().all(names_global)
                };
                require!(is_list && variable.init.is_none_or(lists_globals), "this list must be `appending`, and hold named globals");
            }
            _ => {}
        }
        Ok(())
    }

    fn is_all_zero(&self, id: ConstId) -> bool {
        match &self.cx[id].kind {
            ConstKind::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
            ConstKind::Aggregate(_) | ConstKind::Splat(_) => {
                self.cx[id].children().iter().all(|&part| self.is_all_zero(part))
            }
            _ => self.cx[id].is_zero(),
        }
    }

    /// The pointer under casts and zero offsets.
    fn without_casts(&self, mut id: ConstId) -> ConstId {
        while let [base, offsets @ ..] = self.cx[id].children()
            && self.cx[self.cx[*base].ty].is_ptr()
            && offsets.iter().all(|&offset| self.cx[offset].is_zero())
        {
            id = *base;
        }
        id
    }

    fn alias(&mut self, id: GlobalId, global: &Global, alias: &Alias) -> Check {
        require!(
            !matches!(global.linkage, Linkage::Common | Linkage::Appending | Linkage::ExternWeak),
            "an alias cannot have this linkage"
        );
        self.require_type(
            "the target",
            self.cx[alias.target].ty,
            self.cx.ptr_type(global.addr_space),
        )?;
        require!(
            matches!(self.cx[alias.target].kind, ConstKind::Global(_) | ConstKind::Expr(_)),
            "the target of an alias is a global or an expression"
        );
        // A depth-first search, in which an alias is open until its second visit.
        let (mut open, mut pending) = (rustc_hash::FxHashSet::default(), vec![(id, false)]);
        while let Some((next, is_second_visit)) = pending.pop() {
            let Some(target) = self.module.get(next) else { continue };
            if is_second_visit {
                open.remove(&next);
                self.aliases.insert(next);
                continue;
            }
            require!(
                global.linkage == Linkage::AvailableExternally
                    || !target.is_declaration() && target.linkage != Linkage::AvailableExternally,
                "an alias must lead to a definition"
            );
            let GlobalKind::Alias(inner) = &target.kind else { continue };
            require!(!open.contains(&next), "aliases cannot form a cycle");
            require!(
                next == id || !target.linkage.is_interposable(),
                "an alias cannot lead to one that may be replaced"
            );
            if !self.aliases.contains(&next) {
                open.insert(next);
                pending.push((next, true));
                self.cx.walk_constant(inner.target, &mut |_, part| {
                    pending.extend(part.as_global().map(|id| (id, false)))
                });
            }
        }
        Ok(())
    }

    fn ifunc(&self, global: &Global, ifunc: &Alias) -> Check {
        require!(
            !matches!(
                global.linkage,
                Linkage::Common
                    | Linkage::Appending
                    | Linkage::ExternWeak
                    | Linkage::AvailableExternally
            ),
            "an ifunc cannot have this linkage"
        );
        let resolver =
            self.cx[self.without_casts(ifunc.target)].as_global().map(|id| &self.module[id]);
        let is_resolver = |resolver: &Global| match &resolver.kind {
            GlobalKind::Function(function) => {
                function.body.is_some()
                    && resolver.linkage != Linkage::AvailableExternally
                    && self.cx[self.cx.signature(function.ty).ret].is_ptr()
            }
            kind => matches!(kind, GlobalKind::Alias(_)),
        };
        require!(
            resolver.is_some_and(is_resolver),
            "a resolver is a defined function that returns a pointer"
        );
        Ok(())
    }

    fn function(&mut self, global: &Global, function: &'m Function) -> Check {
        let (cx, signature) = (self.cx, self.cx.signature(function.ty));
        require!(
            !matches!(global.linkage, Linkage::Common | Linkage::Appending),
            "a function cannot have this linkage"
        );
        self.attr_list(&function.attrs, signature, &signature.params)?;
        self.declared_attrs(global, function)?;
        self.calling_conv(function)?;
        match global.intrinsic() {
            Some(_) => require!(function.body.is_none(), "an intrinsic cannot be defined"),
            None => self.require_ordinary_signature(signature)?,
        }
        match &function.body {
            Some(body) => self.body(function, body),
            None => {
                require!(function.personality.is_none(), "a declaration has no personality");
                require!(cx[signature.ret] != Type::Metadata, "a function cannot return metadata");
                Ok(())
            }
        }
    }

    pub(super) fn require_ordinary_signature(&self, signature: &crate::FnType) -> Check {
        let is_special = |&&ty: &&TypeId| {
            matches!(self.cx[ty], Type::Token | Type::Metadata | Type::X86Amx | Type::Label)
        };
        match signature.params.iter().chain([&signature.ret]).find(is_special) {
            Some(&ty) => {
                Err(format!("only an intrinsic can take or return `{}`", self.cx.show_type(ty))
                    .into())
            }
            None => Ok(()),
        }
    }

    fn calling_conv(&self, function: &Function) -> Check {
        let signature = self.cx.signature(function.ty);
        let name: &[u8] = match function.conv {
            CallingConv::C => return Ok(()),
            CallingConv::Fast | CallingConv::Cold => b"",
            CallingConv::Other(name) => &self.cx[name],
        };
        let is_kernel = matches!(
            name,
            b"amdgpu_kernel"
                | b"spir_kernel"
                | b"ptx_kernel"
                | b"amdgpu_cs_chain"
                | b"amdgpu_cs_chain_preserve"
        );
        let is_shader = matches!(
            name,
            b"amdgpu_vs" | b"amdgpu_hs" | b"amdgpu_gs" | b"amdgpu_ps" | b"amdgpu_cs"
        );
        let has_sret = function.attrs.iter().any(|(_, set)| self.cx[set].has(AttrKind::SRet));
        require!(
            !is_kernel || name == b"ptx_kernel" || signature.ret == TypeId::VOID,
            "this calling convention must return `void`"
        );
        require!(
            !(has_sret && (is_shader || is_kernel) && name != b"ptx_kernel"),
            "this calling convention has no `sret`"
        );
        require!(
            !(signature.variadic
                && (is_kernel
                    || is_shader
                    || matches!(name, b"" | b"intel_ocl_bicc" | b"ptx_device"))),
            "this calling convention has no variable arguments"
        );
        require!(
            name != b"x86_intrcc"
                || signature.params.is_empty()
                || function.attrs.has(self.cx, AttrPosition::Param(0), AttrKind::ByVal),
            "the first parameter of an interrupt handler must be `byval`"
        );
        Ok(())
    }
}

fn linkage(global: &Global) -> Check {
    let (linkage, is_declaration) = (global.linkage, global.is_declaration());
    if is_declaration {
        require!(
            matches!(linkage, Linkage::External | Linkage::ExternWeak),
            "a declaration is `external` or `extern_weak`"
        );
    } else {
        require!(linkage != Linkage::ExternWeak, "a definition cannot be `extern_weak`");
    }
    let is_defined_elsewhere = is_declaration || linkage == Linkage::AvailableExternally;
    require!(
        !(is_defined_elsewhere && global.comdat.is_some()),
        "a declaration cannot be in a comdat"
    );
    require!(
        !linkage.is_local() || global.visibility.is_none() && global.dll_storage.is_none(),
        "a local symbol has no visibility or DLL storage class"
    );
    match global.dll_storage {
        Some(DllStorage::DllImport) => require!(
            is_defined_elsewhere && global.visibility.is_none() && !global.dso_local,
            "`dllimport` needs a declaration that is visible and not `dso_local`"
        ),
        Some(DllStorage::DllExport) => {
            require!(global.visibility != Some(Visibility::Hidden), "`dllexport` cannot be hidden")
        }
        None => {}
    }
    Ok(())
}
