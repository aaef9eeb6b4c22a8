// The reference of `numerics.rs`: the C library's functions on `long double`, which follow annex G.
// For the op that its argument names, it reads groups of four doubles and writes two for each.

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef long double real;
typedef long double complex number;

static number sign(number z) { return z == 0 ? z : z / cabsl(z); }

static number expm1_of(number z) {
  real a = creall(z), b = cimagl(z), sine = sinl(b / 2);
  return CMPLXL(fabsl(a) < 1 ? expm1l(a) * cosl(b) - 2 * sine * sine : creall(cexpl(z)) - 1, cimagl(cexpl(z)));
}

static number log1p_of(number z) {
  real a = creall(z), b = cimagl(z);
  number far = clogl(CMPLXL(1 + a, b));
  return cabsl(z) < 0.5 ? CMPLXL(log1pl(2 * a + a * a + b * b) / 2, cimagl(far)) : far;
}

// The arc tangent has the digits, and the definition tells the half turn.
static number atan2_of(number y, number x) {
  real pi = acosl(-1), rough = cargl((x + I * y) / csqrtl(x * x + y * y));
  number angle = catanl(y / x);
  return angle + pi * roundl((rough - creall(angle)) / pi);
}

#define CASE(op, result) if (!strcmp(name, op)) return result

static number compute(const char *name, real a, real b, real c, real d) {
  number z = CMPLXL(a, b), w = CMPLXL(c, d);
  CASE("math.absf", fabsl(a)); CASE("math.acos", acosl(a)); CASE("math.acosh", acoshl(a));
  CASE("math.asin", asinl(a)); CASE("math.asinh", asinhl(a)); CASE("math.atan", atanl(a));
  CASE("math.atanh", atanhl(a)); CASE("math.cbrt", cbrtl(a)); CASE("math.ceil", ceill(a));
  CASE("math.cos", cosl(a)); CASE("math.cosh", coshl(a)); CASE("math.erf", erfl(a));
  CASE("math.erfc", erfcl(a)); CASE("math.exp", expl(a)); CASE("math.exp2", exp2l(a));
  CASE("math.expm1", expm1l(a)); CASE("math.floor", floorl(a)); CASE("math.log", logl(a));
  CASE("math.log10", log10l(a)); CASE("math.log1p", log1pl(a)); CASE("math.log2", log2l(a));
  CASE("math.round", roundl(a)); CASE("math.roundeven", rintl(a)); CASE("math.rsqrt", 1 / sqrtl(a));
  CASE("math.sin", sinl(a)); CASE("math.sinh", sinhl(a)); CASE("math.sqrt", sqrtl(a));
  CASE("math.tan", tanl(a)); CASE("math.tanh", tanhl(a)); CASE("math.trunc", truncl(a));
  CASE("math.atan2", atan2l(a, b)); CASE("math.copysign", copysignl(a, b)); CASE("math.powf", powl(a, b));
  CASE("math.fpowi", powl(a, c)); CASE("math.fma", fmal(a, b, c));

  CASE("complex.abs", cabsl(z)); CASE("complex.angle", cargl(z)); CASE("complex.neg", -z);
  CASE("complex.conj", conjl(z)); CASE("complex.sign", sign(z)); CASE("complex.exp", cexpl(z));
  CASE("complex.expm1", expm1_of(z)); CASE("complex.log", clogl(z)); CASE("complex.log1p", log1p_of(z));
  CASE("complex.sqrt", csqrtl(z)); CASE("complex.rsqrt", 1 / csqrtl(z)); CASE("complex.sin", csinl(z));
  CASE("complex.cos", ccosl(z)); CASE("complex.tan", ctanl(z)); CASE("complex.tanh", ctanhl(z));
  CASE("complex.add", z + w); CASE("complex.sub", z - w); CASE("complex.mul", z * w); CASE("complex.div", z / w);
  CASE("complex.pow", cpowl(z, w)); CASE("complex.powi", cpowl(z, c)); CASE("complex.atan2", atan2_of(z, w));
  exit(1);
}

int main(int count, char **arguments) {
  double in[4];
  while (count == 2 && fread(in, sizeof in, 1, stdin) == 1) {
    number result = compute(arguments[1], in[0], in[1], in[2], in[3]);
    double out[2] = {creall(result), cimagl(result)};
    fwrite(out, sizeof out, 1, stdout);
  }
}
