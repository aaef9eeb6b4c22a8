// RUN: tessir-opt --allow-unregistered-dialect --split-input-file --canonicalize
// In a graph region, an op can be defined by its own result.
%t = arith.constant true
%0 = scf.if %t -> index { "a.b"() : () -> ()
 scf.yield %0 : index } else { scf.yield %0 : index }
"a.u"(%0) : (index) -> ()
// -----
%c = arith.constant 0 : index
%0 = scf.for %i = %c to %c step %c iter_args(%a = %0) -> index { "a.b"() : () -> ()
 scf.yield %i : index }
"a.u"(%0) : (index) -> ()
// -----
%2 = affine.min affine_map<(d)->(d, 4)>(%3)
%3 = affine.min affine_map<(d)->(d, 5)>(%2)
%4:2 = affine.delinearize_index %5 into (2, 3) : index, index
%5 = affine.linearize_index disjoint [%4#0, %4#1] by (2, 3) : index
"a.u"(%2, %5) : (index, index) -> ()
// -----
%0 = affine.linearize_index [%0] by (2) : index
"a.u"(%0) : (index) -> ()
