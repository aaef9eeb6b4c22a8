//! tessir-opt, tessir-translate and tessir-run.
