// RUN: tessir-opt --nvvm-attach-target='module=^a chip=sm_90 O=3 fast l=x.bc' --rocdl-attach-target='chip=gfx90a wave64=false' --rocdl-attach-target='chip=gfx90a wave64=false'
gpu.module @ab {}
gpu.module @ba [#nvvm.target] {}
