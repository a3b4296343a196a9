//! The cost of asking whether a call's last argument is `nonnull`, by the number of parameters.

use std::hint::black_box;
use std::time::Instant;

use irvet_ir::{AttrKind, CallOperand};

const QUERIES: u32 = 20_000_000;

fn main() {
    for count in [1, 10, 100, 1000] {
        // Each parameter has a set of its own, and `nonnull` only by implication.
        let params: Vec<_> = (1..=count).map(|n| format!("ptr dereferenceable({n})")).collect();
        let (params, args) = (params.join(", "), vec!["ptr null"; count as usize].join(", "));
        let text = format!(
            "declare void @f({params}) define void @g() {{ call void @f({args}) ret void }}"
        );
        let module = irvet_ir::read(text).expect("the module is valid");
        let mut insts = module.bodies().flat_map(|(_, body)| body.insts());
        let site = insts.find_map(|(_, inst)| module.call_site(inst)).expect("there is a call");
        let start = Instant::now();
        for _ in 0..QUERIES {
            let (last, kind) = black_box((CallOperand::Arg(count - 1), AttrKind::NonNull));
            assert!(black_box(&site).operand_has(last, kind, false));
        }
        let nanoseconds = start.elapsed().as_secs_f64() * 1e9 / f64::from(QUERIES);
        println!("attribute query, {count:>4} parameters: {nanoseconds:.1} ns");
    }
}
