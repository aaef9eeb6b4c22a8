//! The example service keeps no memory for the modules that it has compiled. `TESSIR_MODULES=N` compiles more.

#[allow(dead_code)]
#[path = "../../examples/service.rs"]
mod example;
mod heap;

#[test]
fn memory_stays_flat() {
    let count = std::env::var("TESSIR_MODULES").map_or(5000, |count| count.parse().unwrap());
    let service = example::Service::new(4);
    assert!(service.compile("func.func private @f()").unwrap().contains("llvm.func @f()"));
    assert!(service.compile("\n?").unwrap_err().starts_with("<string>:2:1: error: "));
    assert_eq!(service.serve(0..1000), 900);
    let warm = heap::live_bytes();
    assert_eq!(service.serve(1000..1000 + count), count - count / 10);
    let after = heap::live_bytes();
    println!("{warm} bytes after 1000 modules, and {after} after {count} more");
    assert!(after < warm + (32 << 10));
    assert!(tessir::rayon::ThreadPoolBuilder::new().build_global().is_ok(), "the global pool has started");
}
