// RUN: tessir-opt --split-input-file --verify-diagnostics
// expected-error @+1 {{has 'dlti.unknown', but dlti has only 'dl_spec', 'target_system_spec'}}
module attributes {dlti.unknown = 1} {}

// -----

// expected-error @+1 {{needs 'dlti.dl_spec' to be a #dlti.dl_spec}}
module attributes {dlti.dl_spec = 1} {}

// -----

// expected-error @+1 {{needs 'dlti.map' to be a #dlti.map}}
module attributes {dlti.map = #dlti.dl_spec<>} {}

// -----

// expected-error @+1 {{the key "a" is given twice}}
module attributes {dlti.map = #dlti.map<"a" = 1, "a" = 2>} {}

// -----

// expected-error @+1 {{a key cannot be the empty string}}
module attributes {dlti.map = #dlti.map<"" = 1>} {}

// -----

// expected-error @+1 {{the device "a" needs a #dlti.target_device_spec}}
module attributes {dlti.target_system_spec = #dlti.target_system_spec<"a" = 1>} {}

// -----

// expected-error @+1 {{expected a type or a string as a key, found `>`}}
module attributes {dlti.target_system_spec = #dlti.target_system_spec<>} {}

// -----

// expected-error @+1 {{expected a string as a key, found the type 'i32'}}
module attributes {dlti.target_system_spec = #dlti.target_system_spec<"a" = #dlti.target_device_spec<i32 = 1>>} {}

// -----

// expected-error @+1 {{expected a type or a string as a key, found `>`}}
module attributes {dlti.target_system_spec = #dlti.target_system_spec<"a" = #dlti.target_device_spec<>>} {}

// -----

// expected-error @+1 {{has a data layout whose entry for "dlti.endianness" must be "big" or}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "middle">} {}

// -----

// expected-error @+1 {{has a data layout whose entry for "dlti.other" is not one that dlti}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.other" = 1>} {}

// -----

// expected-error @+1 {{has a data layout whose entry for index must be an integer}}
module attributes {dlti.dl_spec = #dlti.dl_spec<index = "a">} {}

// -----

// expected-error @+1 {{has a data layout whose entry for i32 must be a dense vector of 1 or}}
module attributes {dlti.dl_spec = #dlti.dl_spec<i32 = 32>} {}

// -----

// expected-error @+1 {{has a data layout whose entry for i32 prefers an alignment below the}}
module attributes {dlti.dl_spec = #dlti.dl_spec<i32 = dense<[64, 32]> : vector<2xi64>>} {}

// -----

// expected-error @+1 {{has a data layout whose entry for vector<2xi32> is not allowed,}}
module attributes {dlti.dl_spec = #dlti.dl_spec<vector<2xi32> = dense<64> : vector<2xi64>>} {}

// -----

// expected-error @+1 {{has a data layout whose entry for !llvm.token is not allowed, because}}
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.token = 1>} {}

// -----

// expected-error @+1 {{expected a type or a string as a key, found `1`}}
module attributes {test.a = #dlti.dl_entry<1, 1>} {}

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {
// expected-error @+1 {{has a data layout whose entry for "dlti.endianness" does not agree}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "little">} {}
}

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<"u.a" = 1>} {
// expected-error @+1 {{has a data layout whose entry for "u.a" does not agree with that of}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"u.a" = 2>} {}
}
