// RUN: tessir-opt --allow-unregistered-dialect
// Values that need more than 64 bits, and both ends of each range.
module attributes {
  t.above64 = 36893488147419103237 : i67,
  t.all_ones = 0xFFFFFFFFFFFFFFFFFFFFFFFF : i96,
  t.dense = dense<[-18446744073709551617, 0, 1208925819614629174706177]> : tensor<3xi100>,
  t.smin = -170141183460469231731687303715884105728 : si128,
  t.umax = 340282366920938463463374607431768211455 : ui128,
  t.umax64 = 18446744073709551615 : ui64
} {
}
