//! LLVM's textual IR: data model, editing, parser, printer and verifier.
//!
//! A [`Module`] owns globals and metadata. Types, constants, attribute sets and strings are
//! interned in its [`Context`], which all copies of the module share, so their ids mean the same
//! in every copy. Copying a module copies no global: one is cloned when it is first edited.
//!
//! Ids of interned things depend on the order of interning, which threads may vary. Compare them
//! for equality, but never let their order or hash decide anything visible.

pub mod attr;
mod body;
mod builder;
mod call;
mod cfg;
mod constant;
mod context;
mod diagnostic;
mod dialect;
mod dominators;
mod edit;
mod float;
mod global;
mod inst;
mod int;
mod intrinsic;
mod layout;
mod metadata;
mod module;
mod op;
mod parse;
mod print;
pub mod signature;
mod target;
mod threads;
mod type_facts;
mod types;
mod uses;
mod verify;

pub use attr::{Attr, AttrArg, AttrKind, AttrList, AttrPosition, AttrSet, AttrSetId};
pub use body::{Block, BlockId, Body, InstId, Param, ParamId};
pub use builder::Builder;
pub use call::{Bundle, Call, CallOperand, CallSite, CallingConv, TailKind};
pub use cfg::Cfg;
pub use constant::{ConstExpr, ConstId, ConstKind, Constant, InlineAsm};
pub use context::{Context, Symbol};
pub use diagnostic::{Diagnostic, DiagnosticKind};
pub use dialect::Dialect;
pub use dominators::Dominators;
pub use global::{
    Alias, Comdat, ComdatKind, DllStorage, Function, Global, GlobalId, GlobalKind, Linkage,
    Sanitizers, ThreadLocal, UnnamedAddr, Variable, Visibility,
};
pub use inst::{Flags, Inst, Operands, SourcePos, Value};
pub use int::Int;
pub use intrinsic::Intrinsic;
pub use layout::{Align, DataLayout, LayoutError, StructLayout};
pub use metadata::{
    Attachments, DebugRecord, DebugRecordKind, MdField, MdId, MdKind, MdNode, MdShape, MdValue,
    Metadata, RecordArg,
};
pub use module::Module;
pub use op::{Access, Atomicity, BinOp, CastOp, FloatPred, IntPred, Op, Ordering, RmwOp};
pub use parse::{MAX_TEXT_BYTES, Reader, is_bitcode, read};
pub use threads::Threads;
pub use type_facts::MAX_NESTING;
pub use types::{AddrSpace, FloatKind, FnType, StructName, StructType, Type, TypeId};
pub use uses::{Buckets, Use, Uses};
pub use verify::{verify, verify_debug_info, verify_global};
