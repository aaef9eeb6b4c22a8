// RUN: tessir-opt --allow-unregistered-dialect
// What the dialect lacks passes through, with the aliases in it written out.
#file = #llvm.di_file<"a.c" in "#file">
#unit = #llvm.di_namespace<scope = #file, exportSymbols = true>
llvm.func @f() {
  "llvm.fence"() <{ordering = 7 : i64}> {x.scope = #unit} : () -> ()
  llvm.return
}
