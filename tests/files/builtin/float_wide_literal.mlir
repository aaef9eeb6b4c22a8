// RUN: tessir-opt --allow-unregistered-dialect
// Decimal literals must be rounded once, in their own type, not through f64.
// Each dec_* attribute must equal its bits_* twin.
module attributes {
  t.bits_big = 0x47FF0000000000000000000000000000 : f128,
  t.dec_big = 3.23170060713110073007148766886699519604e616 : f128,
  t.bits_odd = 0x403E8000000000000001 : f80,
  t.dec_odd = 9223372036854775809.0 : f80,
  t.bits_seventenths = 0x3FFE6666666666666666666666666666 : f128,
  t.dec_seventenths = 0.7 : f128
} {
}
