// RUN: tessir-opt --linalg-decompose-ops | tessir-run
// Each of Winograd's algorithms, on two tiles, gives what a plain convolution does. It prints the largest difference,
// in hundredths.
!any = tensor<?x?x?x?xf32>
func.func @numbers(%out: !any) -> !any {
  %0 = linalg.map outs(%out : !any) (%old: f32) {
    %h = linalg.index 1 : index
    %w = linalg.index 2 : index
    %n = affine.apply affine_map<(h, w) -> ((h * 7 + w * 3) mod 11 - 4)>(%h, %w)
    %int = arith.index_cast %n : index to i32
    %float = arith.sitofp %int : i32 to f32
    linalg.yield %float : f32
  }
  return %0 : !any
}
func.func @compare(%x: !any, %w: !any, %start: !any, %found: !any) {
  %expected = linalg.conv_2d_nhwc_fhwc ins(%x, %w : !any, !any) outs(%start : !any) -> !any
  %zero = arith.constant dense<0.0> : tensor<f32>
  %difference = linalg.sub ins(%expected, %found : !any, !any) outs(%start : !any) -> !any
  %distance = linalg.abs ins(%difference : !any) outs(%start : !any) -> !any
  %largest = linalg.reduce { arith.maximumf } ins(%distance : !any) outs(%zero : tensor<f32>) dimensions = [0, 1, 2, 3]
  %error = tensor.extract %largest[] : tensor<f32>
  %scale = arith.constant 100.0 : f32
  %scaled = arith.mulf %error, %scale : f32
  %hundredths = arith.fptosi %scaled : f32 to i32
  vector.print %hundredths : i32
  return
}
func.func @f_2_3() {
  %x0 = tensor.empty() : tensor<1x6x4x1xf32>
  %x1 = tensor.cast %x0 : tensor<1x6x4x1xf32> to !any
  %x = call @numbers(%x1) : (!any) -> !any
  %x2 = tensor.cast %x : !any to tensor<1x6x4x1xf32>
  %w0 = tensor.empty() : tensor<1x3x3x1xf32>
  %w1 = tensor.cast %w0 : tensor<1x3x3x1xf32> to !any
  %w = call @numbers(%w1) : (!any) -> !any
  %w2 = tensor.cast %w : !any to tensor<1x3x3x1xf32>
  %start0 = tensor.empty() : tensor<1x4x2x1xf32>
  %start1 = tensor.cast %start0 : tensor<1x4x2x1xf32> to !any
  %start = call @numbers(%start1) : (!any) -> !any
  %start2 = tensor.cast %start : !any to tensor<1x4x2x1xf32>
  %filter = tensor.empty() : tensor<4x4x1x1xf32>
  %tiles = tensor.empty() : tensor<4x4x2x1x1x1xf32>
  %0 = linalg.winograd_filter_transform fmr(F_2_3) ins(%w2 : tensor<1x3x3x1xf32>) outs(%filter : tensor<4x4x1x1xf32>) -> tensor<4x4x1x1xf32>
  %1 = linalg.winograd_input_transform fmr(F_2_3) ins(%x2 : tensor<1x6x4x1xf32>) outs(%tiles : tensor<4x4x2x1x1x1xf32>) -> tensor<4x4x2x1x1x1xf32>
  %2 = linalg.broadcast ins(%0 : tensor<4x4x1x1xf32>) outs(%tiles : tensor<4x4x2x1x1x1xf32>) dimensions = [2, 3]
  %3 = arith.mulf %1, %2 : tensor<4x4x2x1x1x1xf32>
  %4 = linalg.winograd_output_transform fmr(F_2_3) ins(%3 : tensor<4x4x2x1x1x1xf32>) outs(%start2 : tensor<1x4x2x1xf32>) -> tensor<1x4x2x1xf32>
  %found = tensor.cast %4 : tensor<1x4x2x1xf32> to !any
  call @compare(%x, %w, %start, %found) : (!any, !any, !any, !any) -> ()
  return
}
func.func @f_4_3() {
  %x0 = tensor.empty() : tensor<1x10x6x1xf32>
  %x1 = tensor.cast %x0 : tensor<1x10x6x1xf32> to !any
  %x = call @numbers(%x1) : (!any) -> !any
  %x2 = tensor.cast %x : !any to tensor<1x10x6x1xf32>
  %w0 = tensor.empty() : tensor<1x3x3x1xf32>
  %w1 = tensor.cast %w0 : tensor<1x3x3x1xf32> to !any
  %w = call @numbers(%w1) : (!any) -> !any
  %w2 = tensor.cast %w : !any to tensor<1x3x3x1xf32>
  %start0 = tensor.empty() : tensor<1x8x4x1xf32>
  %start1 = tensor.cast %start0 : tensor<1x8x4x1xf32> to !any
  %start = call @numbers(%start1) : (!any) -> !any
  %start2 = tensor.cast %start : !any to tensor<1x8x4x1xf32>
  %filter = tensor.empty() : tensor<6x6x1x1xf32>
  %tiles = tensor.empty() : tensor<6x6x2x1x1x1xf32>
  %0 = linalg.winograd_filter_transform fmr(F_4_3) ins(%w2 : tensor<1x3x3x1xf32>) outs(%filter : tensor<6x6x1x1xf32>) -> tensor<6x6x1x1xf32>
  %1 = linalg.winograd_input_transform fmr(F_4_3) ins(%x2 : tensor<1x10x6x1xf32>) outs(%tiles : tensor<6x6x2x1x1x1xf32>) -> tensor<6x6x2x1x1x1xf32>
  %2 = linalg.broadcast ins(%0 : tensor<6x6x1x1xf32>) outs(%tiles : tensor<6x6x2x1x1x1xf32>) dimensions = [2, 3]
  %3 = arith.mulf %1, %2 : tensor<6x6x2x1x1x1xf32>
  %4 = linalg.winograd_output_transform fmr(F_4_3) ins(%3 : tensor<6x6x2x1x1x1xf32>) outs(%start2 : tensor<1x8x4x1xf32>) -> tensor<1x8x4x1xf32>
  %found = tensor.cast %4 : tensor<1x8x4x1xf32> to !any
  call @compare(%x, %w, %start, %found) : (!any, !any, !any, !any) -> ()
  return
}
func.func @f_2_5() {
  %x0 = tensor.empty() : tensor<1x8x6x1xf32>
  %x1 = tensor.cast %x0 : tensor<1x8x6x1xf32> to !any
  %x = call @numbers(%x1) : (!any) -> !any
  %x2 = tensor.cast %x : !any to tensor<1x8x6x1xf32>
  %w0 = tensor.empty() : tensor<1x5x5x1xf32>
  %w1 = tensor.cast %w0 : tensor<1x5x5x1xf32> to !any
  %w = call @numbers(%w1) : (!any) -> !any
  %w2 = tensor.cast %w : !any to tensor<1x5x5x1xf32>
  %start0 = tensor.empty() : tensor<1x4x2x1xf32>
  %start1 = tensor.cast %start0 : tensor<1x4x2x1xf32> to !any
  %start = call @numbers(%start1) : (!any) -> !any
  %start2 = tensor.cast %start : !any to tensor<1x4x2x1xf32>
  %filter = tensor.empty() : tensor<6x6x1x1xf32>
  %tiles = tensor.empty() : tensor<6x6x2x1x1x1xf32>
  %0 = linalg.winograd_filter_transform fmr(F_2_5) ins(%w2 : tensor<1x5x5x1xf32>) outs(%filter : tensor<6x6x1x1xf32>) -> tensor<6x6x1x1xf32>
  %1 = linalg.winograd_input_transform fmr(F_2_5) ins(%x2 : tensor<1x8x6x1xf32>) outs(%tiles : tensor<6x6x2x1x1x1xf32>) -> tensor<6x6x2x1x1x1xf32>
  %2 = linalg.broadcast ins(%0 : tensor<6x6x1x1xf32>) outs(%tiles : tensor<6x6x2x1x1x1xf32>) dimensions = [2, 3]
  %3 = arith.mulf %1, %2 : tensor<6x6x2x1x1x1xf32>
  %4 = linalg.winograd_output_transform fmr(F_2_5) ins(%3 : tensor<6x6x2x1x1x1xf32>) outs(%start2 : tensor<1x4x2x1xf32>) -> tensor<1x4x2x1xf32>
  %found = tensor.cast %4 : tensor<1x4x2x1xf32> to !any
  call @compare(%x, %w, %start, %found) : (!any, !any, !any, !any) -> ()
  return
}
func.func @f_4_3_columns() {
  %x0 = tensor.empty() : tensor<1x10x1x1xf32>
  %x1 = tensor.cast %x0 : tensor<1x10x1x1xf32> to !any
  %x = call @numbers(%x1) : (!any) -> !any
  %x2 = tensor.cast %x : !any to tensor<1x10x1x1xf32>
  %w0 = tensor.empty() : tensor<1x3x1x1xf32>
  %w1 = tensor.cast %w0 : tensor<1x3x1x1xf32> to !any
  %w = call @numbers(%w1) : (!any) -> !any
  %w2 = tensor.cast %w : !any to tensor<1x3x1x1xf32>
  %start0 = tensor.empty() : tensor<1x8x1x1xf32>
  %start1 = tensor.cast %start0 : tensor<1x8x1x1xf32> to !any
  %start = call @numbers(%start1) : (!any) -> !any
  %start2 = tensor.cast %start : !any to tensor<1x8x1x1xf32>
  %filter = tensor.empty() : tensor<6x1x1x1xf32>
  %tiles = tensor.empty() : tensor<6x1x2x1x1x1xf32>
  %0 = linalg.winograd_filter_transform fmr(F_4_3) ins(%w2 : tensor<1x3x1x1xf32>) outs(%filter : tensor<6x1x1x1xf32>) -> tensor<6x1x1x1xf32>
  %1 = linalg.winograd_input_transform fmr(F_4_3) ins(%x2 : tensor<1x10x1x1xf32>) outs(%tiles : tensor<6x1x2x1x1x1xf32>) -> tensor<6x1x2x1x1x1xf32>
  %2 = linalg.broadcast ins(%0 : tensor<6x1x1x1xf32>) outs(%tiles : tensor<6x1x2x1x1x1xf32>) dimensions = [2, 3]
  %3 = arith.mulf %1, %2 : tensor<6x1x2x1x1x1xf32>
  %4 = linalg.winograd_output_transform fmr(F_4_3) ins(%3 : tensor<6x1x2x1x1x1xf32>) outs(%start2 : tensor<1x8x1x1xf32>) -> tensor<1x8x1x1xf32>
  %found = tensor.cast %4 : tensor<1x8x1x1xf32> to !any
  call @compare(%x, %w, %start, %found) : (!any, !any, !any, !any) -> ()
  return
}
func.func @main() {
  call @f_2_3() : () -> ()
  call @f_4_3() : () -> ()
  call @f_2_5() : () -> ()
  call @f_4_3_columns() : () -> ()
  return
}
