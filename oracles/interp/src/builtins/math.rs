//! `<math.h>`. One row serves `float`, `double` and `long double`.
//!
//! LLVM turns many of these into intrinsics, so they are carried out as those. Whatever is not
//! exact is computed as a `double`.

use irvet_ir::attr::FpClasses;
use irvet_ir::{BinOp, Flags, FloatKind, Int, Intrinsic, Intrinsic::*};

use super::Builtin;
use super::statics::Errno;
use super::table::{Ignored, Pointer, Real};
use crate::exec::compute::cells_of;
use crate::semantics::float::{classify, from_host, to_host};
use crate::value::Lane;
use crate::{Cells, Class, Machine, Stop};

pub(super) const FUNCTIONS: &[Builtin] = functions! { machine;
    "sqrt sqrtf sqrtl" (x: Real) -> Real => machine.as_intrinsic(Sqrt, &[x])?;
    "sin sinf sinl" (x: Real) -> Real => machine.as_intrinsic(Sin, &[x])?;
    "cos cosf cosl" (x: Real) -> Real => machine.as_intrinsic(Cos, &[x])?;
    "tan tanf tanl" (x: Real) -> Real => machine.as_intrinsic(Tan, &[x])?;
    "asin asinf asinl" (x: Real) -> Real => machine.as_intrinsic(Asin, &[x])?;
    "acos acosf acosl" (x: Real) -> Real => machine.as_intrinsic(Acos, &[x])?;
    "atan atanf atanl" (x: Real) -> Real => machine.as_intrinsic(Atan, &[x])?;
    "atan2 atan2f atan2l" (y: Real, x: Real) -> Real => machine.as_intrinsic(Atan2, &[y, x])?;
    "sinh sinhf sinhl" (x: Real) -> Real => machine.as_intrinsic(Sinh, &[x])?;
    "cosh coshf coshl" (x: Real) -> Real => machine.as_intrinsic(Cosh, &[x])?;
    "tanh tanhf tanhl" (x: Real) -> Real => machine.as_intrinsic(Tanh, &[x])?;
    "pow powf powl" (x: Real, y: Real) -> Real => machine.as_intrinsic(Pow, &[x, y])?;
    "exp expf expl" (x: Real) -> Real => machine.as_intrinsic(Exp, &[x])?;
    "exp2 exp2f exp2l" (x: Real) -> Real => machine.as_intrinsic(Exp2, &[x])?;
    "exp10 exp10f exp10l" (x: Real) -> Real => machine.as_intrinsic(Exp10, &[x])?;
    "log logf logl" (x: Real) -> Real => machine.as_intrinsic(Log, &[x])?;
    "log2 log2f log2l" (x: Real) -> Real => machine.as_intrinsic(Log2, &[x])?;
    "log10 log10f log10l" (x: Real) -> Real => machine.as_intrinsic(Log10, &[x])?;
    "fabs fabsf fabsl" (x: Real) -> Real => machine.as_intrinsic(FAbs, &[x])?;
    "floor floorf floorl" (x: Real) -> Real => machine.as_intrinsic(Floor, &[x])?;
    "ceil ceilf ceill" (x: Real) -> Real => machine.as_intrinsic(Ceil, &[x])?;
    "trunc truncf truncl" (x: Real) -> Real => machine.as_intrinsic(Trunc, &[x])?;
    "round roundf roundl" (x: Real) -> Real => machine.as_intrinsic(Round, &[x])?;
    "rint rintf rintl nearbyint nearbyintf nearbyintl roundeven roundevenf" (x: Real) -> Real =>
        machine.as_intrinsic(Rint, &[x])?;
    "copysign copysignf copysignl" (x: Real, y: Real) -> Real => machine.as_intrinsic(CopySign, &[x, y])?;
    "fmin fminf fminl" (x: Real, y: Real) -> Real => machine.as_intrinsic(MinNum, &[x, y])?;
    "fmax fmaxf fmaxl" (x: Real, y: Real) -> Real => machine.as_intrinsic(MaxNum, &[x, y])?;
    "fma fmaf fmal" (x: Real, y: Real, z: Real) -> Real => machine.as_intrinsic(Fma, &[x, y, z])?;
    "lround lroundf lroundl llround llroundf llroundl" (x: Real) -> Cells => cells_of([machine.evaluate(LRound, &x, &[])?]);
    "lrint lrintf lrintl llrint llrintf llrintl" (x: Real) -> Cells => cells_of([machine.evaluate(LRint, &x, &[])?]);
    "ldexp ldexpf ldexpl scalbn scalbnf scalbnl" (x: Real, power: i64) -> Real =>
        Real { lane: machine.evaluate(Ldexp, &x, &[Lane::known(Int::from_i64(64, power))])?, ..x };
    "fmod fmodf fmodl" (x: Real, y: Real) -> Real => {
        let lane = machine.float_op(x.lane_type(), Flags::empty())?.binary(BinOp::FRem, &x.lane, &same_format(&x, &y)?);
        machine.report_error(&[x, y], lane)?
    };
    "frexp frexpf frexpl" (x: Real, exponent: Pointer) -> Real => machine.split(Frexp, x, exponent)?;
    "modf modff modfl" (x: Real, whole: Pointer) -> Real => machine.split(Modf, x, whole)?;
};

pub(super) const WITHOUT_INTRINSIC: &[Builtin] = functions! { machine;
    "asinh asinhf asinhl" (x: Real) -> Real => machine.approximate(x, libm::asinh)?;
    "acosh acoshf acoshl" (x: Real) -> Real => machine.approximate(x, libm::acosh)?;
    "atanh atanhf atanhl" (x: Real) -> Real => machine.approximate(x, libm::atanh)?;
    "expm1 expm1f expm1l" (x: Real) -> Real => machine.approximate(x, f64::exp_m1)?;
    "log1p log1pf log1pl" (x: Real) -> Real => machine.approximate(x, f64::ln_1p)?;
    "cbrt cbrtf cbrtl" (x: Real) -> Real => machine.approximate(x, f64::cbrt)?;
    "erf erff erfl" (x: Real) -> Real => machine.approximate(x, libm::erf)?;
    "erfc erfcf erfcl" (x: Real) -> Real => machine.approximate(x, libm::erfc)?;
    "tgamma tgammaf tgammal" (x: Real) -> Real =>
        machine.approximate(x, libm::tgamma)?;
    "lgamma lgammaf lgammal" (x: Real) -> Real => machine.approximate(x, libm::lgamma)?;
    "logb logbf" (x: Real) -> Real =>
        machine.approximate(x, |x| if x != 0.0 && x.is_finite() { libm::ilogb(x).into() } else { x.abs().log2() })?;
    "ilogb ilogbf" (x: Real) -> i64 => libm::ilogb(x.to_host()).into();
    "hypot hypotf hypotl" (x: Real, y: Real) -> Real => machine.approximate(x, |x| x.hypot(y.to_host()))?;
    "remainder remainderf" (x: Real, y: Real) -> Real => machine.approximate(x, |x| libm::remainder(x, y.to_host()))?;
    "fdim fdimf" (x: Real, y: Real) -> Real => machine.approximate(x, |x| libm::fdim(x, y.to_host()))?;
    "nextafter" (x: Real, y: Real) -> Real => machine.approximate(x, |x| libm::nextafter(x, y.to_host()))?;
    "nextafterf" (x: Real, y: Real) -> Real =>
        machine.approximate(x, |x| libm::nextafterf(x as f32, y.to_host() as f32).into())?;
    "nan nanf nanl" (_payload: Ignored) -> Real => machine.real_result(f64::NAN)?;
};

impl Real {
    pub(super) fn to_host(&self) -> f64 {
        to_host(self.kind, &self.lane.bits)
    }

    pub(super) fn from_host(kind: FloatKind, value: f64) -> Self {
        Self { kind, lane: Lane::known(from_host(kind, value)) }
    }
}

fn same_format(first: &Real, other: &Real) -> Result<Lane, Stop> {
    let lane = (first.kind == other.kind).then(|| other.lane.clone());
    lane.ok_or_else(|| Stop::unsupported("math function on values of two formats"))
}

impl Machine<'_> {
    /// `value` in the format that the function in progress returns.
    pub(super) fn real_result(&self, value: f64) -> Result<Real, Stop> {
        let Class::Float(kind) = self.result_type()?.class else {
            unreachable!("the declaration fits")
        };
        Ok(Real::from_host(kind, value))
    }

    fn evaluate(&self, intrinsic: Intrinsic, x: &Real, others: &[Lane]) -> Result<Lane, Stop> {
        let (op, result) = (self.float_op(x.lane_type(), Flags::empty())?, self.result_type()?);
        let args: smallvec::SmallVec<[Lane; 3]> =
            [&x.lane].into_iter().chain(others).cloned().collect();
        let lane =
            op.intrinsic(intrinsic, &args, result).filter(|lane| lane.width() == result.bits);
        lane.ok_or_else(|| Stop::unsupported("math function with an unusual result type"))
    }

    fn as_intrinsic(&mut self, intrinsic: Intrinsic, args: &[Real]) -> Result<Real, Stop> {
        let others = args[1..].iter().map(|other| same_format(&args[0], other));
        let lane = self.evaluate(
            intrinsic,
            &args[0],
            &others.collect::<Result<smallvec::SmallVec<[Lane; 2]>, _>>()?,
        )?;
        self.report_error(args, lane)
    }

    fn approximate(&mut self, x: Real, function: impl FnOnce(f64) -> f64) -> Result<Real, Stop> {
        let bits = from_host(x.kind, function(x.to_host()));
        let lane = Lane::derived(bits, x.lane.taint);
        self.report_error(&[x], lane)
    }

    /// Sets `errno` if `result` is a NaN or infinite, and no argument is.
    fn report_error(&mut self, args: &[Real], result: Lane) -> Result<Real, Stop> {
        let (kind, special) = (args[0].kind, FpClasses::NAN | FpClasses::INF);
        let (class, result) = (classify(kind, &result.bits), Real { kind, lane: result });
        if !special.contains(class)
            || args.iter().any(|arg| special.contains(classify(kind, &arg.lane.bits)))
        {
            return Ok(result);
        }
        self.fail(if FpClasses::NAN.contains(class) { Errno::Domain } else { Errno::Range }, result)
    }

    /// `frexp` or `modf`, whose second result goes to `to`.
    fn split(&mut self, intrinsic: Intrinsic, x: Real, to: Pointer) -> Result<Real, Stop> {
        let [lane, second] =
            self.float_op(x.lane_type(), Flags::empty())?.split(intrinsic, &x.lane, 32);
        let ty = if intrinsic == Frexp {
            irvet_ir::Type::Int(32)
        } else {
            irvet_ir::Type::Float(x.kind)
        };
        self.store(to, self.module.cx.intern_type(ty), &cells_of([second]))?;
        Ok(Real { lane, ..x })
    }
}
