/* Keeps the static constructors of LLVM's archives out of the list that runs at start-up. `tessir-llvm` runs them when a
   GPU target first needs LLVM. */
/* With no constructor in it, the section would get a type that the linker refuses in this place. */
EXTERN(LLVMContextCreate)
SECTIONS {
  .tessir_deferred : ALIGN(8) {
    tessir_deferred_start = .;
    KEEP(*libLLVM*.a:*(SORT_BY_INIT_PRIORITY(.init_array.*)))
    KEEP(*libLLVM*.a:*(.init_array))
    tessir_deferred_end = .;
  }
} INSERT AFTER .init_array;
