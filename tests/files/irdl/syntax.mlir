// RUN: tessir-opt | tessir-opt --mlir-print-op-generic | tessir-opt

irdl.dialect @dsp {
  irdl.type @signal {
    %single = irdl.is f32
    %double = irdl.is f64
    %sample = irdl.any_of(%single, %double)
    irdl.parameters(sample: %sample)
  }
  irdl.attribute @silent
  irdl.operation @mix {
    %sample = irdl.any
    %signal = irdl.parametric @dsp::@signal<%sample>
    %label = irdl.base "#builtin.string"
    %shape = irdl.region(%sample) with size 1
    irdl.operands(gain: %sample, inputs: variadic %signal)
    irdl.results(mixed: %signal)
    irdl.attributes {"label" = %label}
    irdl.regions(shaper: %shape)
  }
  irdl.operation @end
}
