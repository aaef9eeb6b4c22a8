use super::context;
use crate::text::{parse_attr, parse_type};
use crate::{Attr, DYNAMIC};

#[test]
fn dense_elements_are_read_and_built() {
    let cx = &context();
    let attr = |text| parse_attr(cx, text).unwrap();
    let ints = attr("dense<[1, -2, 3]> : tensor<3xi12>");
    let floats = attr("dense<1.5> : vector<2x2xf16>");
    let int_data = ints.as_dense(cx).unwrap();
    let float_data = floats.as_dense(cx).unwrap();
    assert_eq!(int_data.get(cx, 1), Some(attr("-2 : i12")));
    assert_eq!((int_data.get(cx, 3), int_data.splat_value(cx)), (None, None));
    assert!(int_data.floats(cx).is_none() && float_data.ints(cx).is_none());
    assert_eq!(float_data.floats(cx).unwrap().map(|value| value.to_f64()).collect::<Vec<_>>(), [1.5; 4]);
    assert_eq!(Attr::dense_ints(cx, int_data.ty, int_data.ints(cx).unwrap()), ints);
    assert_eq!(Attr::dense_floats(cx, float_data.ty, float_data.floats(cx).unwrap()), floats);
    for splat in [floats, attr("dense<(1,2)> : tensor<2xcomplex<i8>>"), attr("dense<true> : vector<9xi1>")] {
        let dense = splat.as_dense(cx).unwrap();
        assert_eq!(Attr::splat(cx, dense.ty, dense.splat_value(cx).unwrap()), splat);
    }
}

#[test]
fn zeros() {
    let cx = &context();
    for zero in ["0 : index", "false", "0.0 : f80", "dense<0> : tensor<4xi99>", "dense<0.0> : vector<[4]xf32>"] {
        let zero = parse_attr(cx, zero).unwrap();
        assert_eq!(Attr::zero(cx, zero.ty(cx).unwrap()), Some(zero));
    }
    for ty in ["none", "complex<f32>", "tensor<?xf32>", "tensor<*xf32>", "tensor<2x!x.y>"] {
        assert_eq!(Attr::zero(cx, parse_type(cx, ty).unwrap()), None, "{ty}");
    }
}

#[test]
fn strides() {
    let cx = &context();
    let strides = |text| {
        let found = parse_type(cx, text).unwrap().as_memref(cx).unwrap().strides_and_offset(cx);
        found.map(|(strides, offset)| (strides.to_vec(), offset))
    };
    assert_eq!(strides("memref<2x?x3x4xf32>"), Some((vec![DYNAMIC, 12, 4, 1], 0)));
    assert_eq!(strides("memref<2xf32, strided<[5], offset: ?>>"), Some((vec![5], DYNAMIC)));
    assert_eq!(strides("memref<2x2xf32, affine_map<(i, j)[s] -> (i * s + j * 2 + 7)>>"), Some((vec![DYNAMIC, 2], 7)));
    assert_eq!(strides("memref<2xf32, affine_map<(i) -> (i mod 2)>>"), None);
}
