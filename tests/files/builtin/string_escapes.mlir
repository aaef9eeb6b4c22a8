// RUN: tessir-opt --allow-unregistered-dialect
// Strings are bytes: control characters, NUL, UTF-8 and non-UTF-8 must survive.
module attributes {
  t.controls = "bell\07 cr\0D nul\00 tab\t lf\n del\7F",
  t.quoting = "say \"hi\" \\ \22 \5C41",
  t.text = "größe λ",
  t.raw = "\FF\C0\80",
  "t.key with\0Abreak" = @"odd name\09"::@"9lives"
} {
}
