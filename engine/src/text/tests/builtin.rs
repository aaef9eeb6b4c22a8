use super::{check, check_errors};

#[test]
fn types() {
    check(
        r#"
        tuple<i0, i1, si7, ui16777215, index, none, bf16, tf32, f80, f8E4M3B11FNUZ, complex<i8>, tuple<>>
        i007 ==> i7
        (i32, () -> ()) -> (() -> i1)
        () -> (i32) ==> () -> i32
        vector<f32>
        vector<[4]x 2 x index> ==> vector<[4]x2xindex>
        tensor<0xf32>
        tensor<0x0x4xbf16>
        tensor<4 x ? x vector<2xi1>> ==> tensor<4x?xvector<2xi1>>
        tensor<*xcomplex<f32>>
        tensor<4xf32, 1> ==> tensor<4xf32, 1 : i64>
        memref<4xf32, 1 : i64> ==> memref<4xf32, 1>
        memref<*xmemref<?xi8>, "global">
        memref<4xf32, affine_map<(d) -> (d)>, 0> ==> memref<4xf32>
        memref<4x?xf32, strided<[?, -1], offset: ?>, 3 : i32>
        memref<f32, strided<[], offset: 0>> ==> memref<f32, strided<[]>>
        "#,
    );
}

#[test]
fn bad_types() {
    check_errors(
        r#"
        i16777216 ==> 1:1: an integer type has at most 16777215 bits
        tuple<i32, f33> ==> 1:12: expected a type, found `f33`
        (i32) ==> expected `->`, found the end of the input
        complex<index> ==> 1:9: a complex number cannot have elements of type `index`
        vector<0xf32> ==> expected a positive size
        vector<?xf32> ==> expected a static size
        vector<[4xf32> ==> expected `]`
        vector<4xcomplex<f32>> ==> a vector cannot have elements
        tensor<4f32> ==> 1:9: expected `x` after the size, found `f32`
        tensor<9223372036854775808xf32> ==> expected a size that fits
        tensor<4xnone> ==> a tensor cannot have elements
        tensor<*xf32, 1> ==> cannot have an encoding
        memref<4xtensor<f32>> ==> a memref cannot have elements
        memref<4xf32, strided<[1, 1]>> ==> expected a layout of the memref's rank 1, found one of rank 2
        memref<*xf32, strided<[]>> ==> cannot have a layout
        memref<4xf32, 1, 2> ==> nothing may follow
        memref<4xf32, 1.0> ==> as the memory space
        "#,
    );
}

#[test]
fn scalars_and_containers() {
    check(
        r#"
        1 ==> 1 : i64
        [1, 2.5, 1 : i32, 0x7FF0000000000000 : f64] ==> [1, 2.500000e+00, 1 : i32, 0x7FF0000000000000 : f64]
        [1 : i1, false, 1 : ui1, -1 : si1, 255 : i8, 0 : i0] ==> [true, false, 1 : ui1, -1 : si1, -1 : i8, 0 : i0]
        [-9223372036854775808, 18446744073709551615 : ui64, -170141183460469231731687303715884105728 : si128]
        0xFFFFFFFFFFFFFFFFFFFFFFFF : i96 ==> -1 : i96
        -0. : f16 ==> -0.000000e+00 : f16
        "a\n\t\"\\\00\7f" : i32 ==> "a\0A\09\22\\\00\7F" : i32
        "a" : none ==> "a"
        {b = [unit], a = unit, "c d" = {}} ==> {a, b = [unit], "c d" = {}}
        @"a" :: @"b c"::@_d.$ ==> @a::@"b c"::@_d.$
        affine_map<(i, mod)[n] -> (mod mod 2, - - i * n)> ==> affine_map<(d0, d1)[s0] -> (d1 mod 2, d0 * s0)>
        affine_map<(i) -> (i - 0x10)> ==> affine_map<(d0) -> (d0 - 16)>
        affine_set<(d) : (d <= 4, d == 3)> ==> affine_set<(d0) : (-d0 + 4 >= 0, d0 - 3 == 0)>
        affine_set<() : ()> ==> affine_set<() : (0 == 0)>
        loc(callsite("f"("a":1) at "g"(unknown))) ==> loc(callsite("f"("a":1:0) at "g"))
        loc(fused<1 : i8>["a":1:2 to :5, "a":1:2 to 3:4])
        loc(fused["a", unknown, fused["a", "b"]]) ==> loc(fused["a", "b"])
        "#,
    );
}

#[test]
fn bad_scalars_and_containers() {
    check_errors(
        r#"
        256 : i8 ==> 1:1: `256` is out of range for `i8`
        -129 : i8 ==> `-129` is out of range
        -0 ==> out of range
        128 : si8 ==> out of range
        -1 : ui8 ==> out of range
        9223372036854775808 : index ==> out of range
        1 : f32 ==> `1` needs a decimal point
        1.0 : i32 ==> is not a value of type `i32`
        0x10000 : f16 ==> too many bits
        -0x1 : f32 ==> takes no minus
        - ==> expected a number
        "a\q" ==> 1:3: expected `\"`
        "a ==> to close the string
        @1 ==> after `@`
        [1, é] ==> 1:5: unexpected character `é`
        [1 2] ==> expected `,` or `]`, found `2`
        {a, b, a} ==> 1:8: the attribute `a` is given twice
        {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, q} ==> `q` is given twice
        {"" = 1} ==> cannot be empty
        @a::b ==> expected a symbol
        #a ==> the alias `#a` is not defined
        [distinct[0]<1>, distinct[0]<2>] ==> 1:18: expected `distinct[0]` to carry `1 : i64` as before
        affine_map<(d, d) -> ()> ==> `d` is declared twice
        affine_map<(d) -> (e)> ==> `e` is not declared
        affine_map<(d) -> (d * d)> ==> 1:22: this is not affine
        affine_map<(d) -> (4 floordiv d)> ==> the right operand of `floordiv`
        affine_map<(d) -> (d +)> ==> expected an affine expression, found `)`
        affine_set<(d) : (d)> ==> expected `>=`
        loc("a":4294967296:1) ==> fits 32 bits
        loc(1) ==> expected a location
        "#,
    );
}

#[test]
fn elements() {
    check(
        r#"
        array<i64>
        array<i1: true, false>
        array<ui8: -1, 0x10> ==> array<ui8: 255, 16>
        array<f32: 0x7F800000, -1.5> ==> array<f32: 0x7F800000, -1.500000e+00>
        dense<[[1, 2, 3], [4, 5, -6]]> : tensor<2x3xi4>
        dense<[[[1], [2]]]> : memref<1x2x1xindex>
        dense<[7, 7]> : vector<[2]xi100> ==> dense<7> : vector<[2]xi100>
        dense<1> : tensor<1000000x1000000xi1> ==> dense<true> : tensor<1000000x1000000xi1>
        dense<[(1, 2), (3, 4)]> : tensor<2xcomplex<i8>> ==> dense<[(1,2), (3,4)]> : tensor<2xcomplex<i8>>
        dense<[[], []]> : tensor<2x0xf32> ==> dense<> : tensor<2x0xf32>
        dense<"0x05"> : tensor<3xi1> ==> dense<[true, false, true]> : tensor<3xi1>
        dense<"0xFF"> : tensor<30xi1> ==> dense<true> : tensor<30xi1>
        dense<"0x0102030405060708090A0B0C0D"> : tensor<101xi1>
        dense<"0xff01"> : tensor<2xi4> ==> dense<[-1, 1]> : tensor<2xi4>
        dense<"0x0000803F"> : tensor<9xf32> ==> dense<1.000000e+00> : tensor<9xf32>
        dense<["a>", "0x01"]> : tensor<2x!x.s>
        sparse<> : tensor<2xi32>
        sparse<[[0, 0]], [1]> : tensor<2x2xi32> ==> sparse<0, 1> : tensor<2x2xi32>
        sparse<[[0, 1], [1, 0]], [1, 2]> : tensor<2x2xi32>
        sparse<[0, 1], "a"> : tensor<2x!x.s>
        dense_resource<"a b"> : tensor<?xi32>
        "#,
    );
}

/// What MLIR prints for these does not read back.
#[test]
fn text_that_differs_from_mlir() {
    check(
        r#"
        sparse<[[0, 0], [0, 0]], [1, 2]> : tensor<2x2xi32>
        sparse<[[]], 1> : tensor<i32>
        @""
        affine_map<() -> (-9223372036854775808)>
        "#,
    );
}

#[test]
fn bad_elements() {
    check_errors(
        r#"
        array<i4> ==> cannot have elements of type `i4`
        array<i1: 1> ==> expected `true` or `false`
        array<i8: true> ==> expected a number
        array<i8: 1 2> ==> expected `>`
        dense<1> ==> expected `:`
        dense<1> : i32 ==> 1:12: expected a type with a static shape
        dense<1> : tensor<?xi32> ==> static shape
        dense<> : tensor<2xi32> ==> expected the elements of
        dense<[1, 2] : tensor<2xi32> ==> 1:14: expected an element or `>`, found `:`
        dense<[1, 2]> : tensor<3xi32> ==> in the shape of `tensor<3xi32>`, found `tensor<2xi32>`
        dense<[[1], [2, 3]]> : tensor<2x1xi32> ==> 1:13: the lists of a literal must
        dense<[[], 1]> : tensor<2x0xi32> ==> the lists of a literal must
        dense<[1, [1]]> : tensor<2xi32> ==> the lists of a literal must
        dense<[1, 256]> : tensor<2xi8> ==> 1:11: `256` is out of range
        dense<1> : tensor<2xcomplex<i8>> ==> expected `(`
        dense<1> : tensor<2x!x.s> ==> expected a string
        dense<"0x123"> : tensor<2xi8> ==> pairs of hexadecimal digits
        dense<"0x010203"> : tensor<2xi8> ==> found 3
        dense<"0x0102"> : tensor<9223372036854775807x9223372036854775807xi1> ==> found 2
        sparse<[[0, 2]], 1> : tensor<2x2xi8> ==> the index 2 is outside a dimension of size 2
        sparse<[0, 1], 1> : tensor<2x2xi8> ==> with 2 numbers in each
        sparse<[0, 1], [1, 2, 3]> : tensor<2xi8> ==> in the shape of `tensor<2xi8>`
        dense_resource<a> : i32 ==> expected a shaped type
        "#,
    );
}
