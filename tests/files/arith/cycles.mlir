// RUN: tessir-opt --canonicalize=test-convergence --allow-unregistered-dialect
// A module is a graph region, so its values can form cycles. No pattern may follow one for ever.
%one = arith.constant 1 : index
%three = arith.constant 3 : index
%true = arith.constant true
%a = arith.addi %b, %one : index
%b = arith.addi %a, %one : index
%sum = arith.addi %b, %one : index
%m = arith.muli %m, %three : index
%product = arith.muli %m, %three : index
%i = index.add %i, %one
%offset = index.add %i, %one
%n = arith.negf %n : f32
%square = arith.mulf %n, %n : f32
%not = arith.xori %not, %true : i1
%s = arith.select %not, %s, %sum : index
%choice = arith.select %not, %s, %product : index
%f = arith.bitcast %bits : i32 to f32
%bits = arith.bitcast %f : f32 to i32
"test.use"(%choice, %offset, %square, %bits) : (index, index, f32, i32) -> ()
