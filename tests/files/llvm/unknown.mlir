// RUN: tessir-opt --allow-unregistered-dialect
// What a partial dialect lacks passes through, with the aliases in it written out.
#file = #llvm.di_file<"a.c" in "#file">
llvm.func @f() {
  llvm.fence seq_cst {x.scope = #rocdl.unknown<#file>}
  llvm.return
}
