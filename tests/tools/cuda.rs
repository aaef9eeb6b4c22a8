//! `tessir-run --gpu=cuda` on a mock of the driver, which shows what Tessir asks of it but runs no PTX.

use std::process::Command;

use tessir_tests::gpu::Program;
use tessir_tests::tool::{self, Outcome};

const VECTOR_ADD: &str = include_str!("../../examples/vector_add.mlir");
const SUMS: &str = "[101,  101,  101,  101]";

const EVERYTHING: &str = "
func.func @main() -> f32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %n = arith.constant 4 : index
  %bytes = arith.constant 65536 : i32
  %three = arith.constant 3.0 : f32
  %second = arith.constant 1 : i32
  gpu.set_default_device %second
  %a = gpu.alloc host_shared (%n) : memref<?xf32>
  %empty = gpu.alloc(%zero) : memref<?xf32>
  %b = memref.alloc(%n) : memref<?xf32>
  %any = memref.cast %b : memref<?xf32> to memref<*xf32>
  gpu.host_register %any : memref<*xf32>
  %t0 = gpu.memset async %a, %three : memref<?xf32>, f32
  %t1 = gpu.memset async %b, %three : memref<?xf32>, f32
  %t2 = gpu.wait async [%t0, %t1]
  gpu.wait [%t2, %t0, %t1]
  scf.for %blocks = %zero to %n step %two {
    gpu.launch clusters(%cx, %cy, %cz) in (%ux = %two, %uy = %one, %uz = %one)
               blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %one, %gz = %one)
               threads(%tx, %ty, %tz) in (%sx = %two, %sy = %one, %sz = %one) dynamic_shared_memory_size %bytes {
      %id = gpu.global_id x
      %word = arith.index_cast %id : index to i32
      %power = math.ipowi %word, %second : i32
      %i = arith.index_cast %power : i32 to index
      %x = memref.load %a[%i] : memref<?xf32>
      %y = memref.load %b[%i] : memref<?xf32>
      %sum = arith.addf %x, %y : f32
      memref.store %sum, %b[%i] : memref<?xf32>
      gpu.terminator
    }
  }
  gpu.host_unregister %any : memref<*xf32>
  gpu.dealloc %a : memref<?xf32>
  gpu.dealloc %empty : memref<?xf32>
  %six = memref.load %b[%two] : memref<?xf32>
  %result = math.powf %six, %three : f32
  return %result : f32
}";

fn run_on_mock(program: &str, capability: &str, failing: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let mut compile = Command::new("cc");
    compile.args(["-shared", "-fPIC", "-xc", "-", "-o"]).arg(folder.path().join("libcuda.so"));
    tool::output(&mut compile, include_str!("mock_cuda.c")).unwrap();
    let mut run = tool::tessir("tessir-run");
    run.arg("--gpu=cuda").env("LD_LIBRARY_PATH", folder.path());
    tool::run(run.envs([("MOCK_CAPABILITY", capability), ("MOCK_FAIL", failing)]), program).unwrap()
}

#[test]
fn a_launch_reaches_the_driver_with_ptx_for_the_card() {
    // LLVM knows no sm_99, so that card gets the PTX of the chip before it.
    for (capability, chip) in [("86", "sm_86"), ("99", "sm_90")] {
        let Outcome { status, stdout, stderr, .. } = run_on_mock(VECTOR_ADD, capability, "");
        assert_eq!(stderr, format!("load .target {chip} on device 0\nlaunch 1 1 1, 4 1 1, 0\nlive 0\n"));
        assert!(status.success() && stdout.contains(SUMS), "{stdout}");
    }
}

#[test]
fn every_host_op_reaches_the_driver() {
    let Outcome { stdout, stderr, .. } = run_on_mock(EVERYTHING, "90", "");
    let calls = "managed 16\nregister 16\nwait for an event\nwait for an event\nload .target sm_90 on device 1\n\
        attribute 8 = 65536\nattribute 8 = 65536\nclusters 2 1 1\nlaunch 2 1 1, 2 1 1, 65536\nlive 0\n";
    assert_eq!((&*stderr, &*stdout), (calls, "2.160000e+02\n"));
}

#[test]
fn host_ops_use_the_right_handles_and_leak_none() {
    for program in ["tokens.mlir", "fills.mlir"].map(Program::read) {
        let Outcome { stdout, stderr, .. } = run_on_mock(&program.text, "80", "");
        assert!(stderr.ends_with("live 0\n") && !stderr.contains("error"), "{stderr}");
        program.check(&stdout);
    }
}

#[test]
fn memory_is_registered_once_and_kernels_are_found_by_their_names() {
    for (name, sizes) in [("globals.mlir", "4 4"), ("overlapping_views.mlir", "16 8 8")] {
        let Outcome { status, stderr, .. } = run_on_mock(&Program::read(name).text, "80", "kernels");
        let registered: Vec<_> = stderr.lines().filter_map(|line| line.strip_prefix("register ")).collect();
        assert!(status.success() && stderr.ends_with("live 0\n"), "{stderr}");
        assert_eq!(registered.join(" "), sizes);
    }
}

const TWO_LAYERS: &str = "
func.func @layers(%x: tensor<2x3xf32>) -> tensor<2x1xf32> {
  %first = arith.constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : tensor<3x2xf32>
  %second = arith.constant dense<[[7.0], [8.0]]> : tensor<2x1xf32>
  %zeros = arith.constant dense<0.0> : tensor<2x2xf32>
  %ones = arith.constant dense<1.0> : tensor<2x1xf32>
  %sums = linalg.matmul ins(%x, %first : tensor<2x3xf32>, tensor<3x2xf32>) outs(%zeros : tensor<2x2xf32>)
      -> tensor<2x2xf32>
  %hidden = math.tanh %sums : tensor<2x2xf32>
  %y = linalg.matmul ins(%hidden, %second : tensor<2x2xf32>, tensor<2x1xf32>) outs(%ones : tensor<2x1xf32>)
      -> tensor<2x1xf32>
  return %y : tensor<2x1xf32>
}
func.func @main() {
  %x = arith.constant dense<1.0> : tensor<2x3xf32>
  %once = call @layers(%x) : (tensor<2x3xf32>) -> tensor<2x1xf32>
  %twice = call @layers(%x) : (tensor<2x3xf32>) -> tensor<2x1xf32>
  return
}";

#[test]
fn weights_go_to_the_card_once_and_a_call_copies_only_its_argument_and_result() {
    let Outcome { stderr, .. } = run_on_mock(TWO_LAYERS, "90", "kernels");
    let (loads, calls): (Vec<&str>, Vec<&str>) = stderr.lines().partition(|line| line.starts_with("load "));
    let launch = "launch 1 1 1, 128 1 1, 0";
    let call = ["copy 24", launch, launch, "copy 8"];
    assert_eq!(calls, [&["allocate 128", "copy 24", "copy 8", "allocate 192"][..], &call, &call, &["live 0"]].concat());
    assert_eq!(loads, ["load .target sm_90 on device 0"; 2]);
}

#[test]
fn kernels_of_tensors_compile_to_ptx_and_leak_nothing() {
    for name in [
        "tensor_elements.mlir",
        "tensor_products.mlir",
        "tensor_reductions.mlir",
        "tensor_functions.mlir",
        "tensors_and_launches.mlir",
    ] {
        let Outcome { status, stderr, .. } = run_on_mock(&Program::read(name).text, "80", "kernels");
        let launches = stderr.lines().filter(|line| line.starts_with("launch ")).count();
        assert!(status.success() && launches >= 3 && stderr.ends_with("live 0\n"), "{name}: {stderr}");
    }
}

fn ptx(program: &str, chip: &str, features: &str) -> Outcome {
    let options = format!("cubin-format=isa cubin-chip={chip} cubin-features={{{features}}}");
    tool::run(tool::tessir("tessir-opt").arg(format!("--gpu-lower-to-nvvm-pipeline={options}")), program).unwrap()
}

#[test]
fn dynamic_shared_memory_is_only_declared() {
    let Outcome { stdout, stderr, .. } = ptx(&Program::read("cuda/dynamic_shared.mlir").text, "sm_80", "");
    assert!(stdout.contains(".extern .shared .align 16 .b8 __dynamic_shmem__0[]"), "{stdout}{stderr}");
}

#[test]
fn ptx_has_the_oldest_version_that_will_do() {
    let kernel = |op: &str| {
        format!(
            "gpu.module @m {{ gpu.func @k(%barrier: !llvm.ptr<3>, %n: i32, %p: i1) kernel {{ {op}\n gpu.return }} }}"
        )
    };
    let inline = kernel("nvvm.mbarrier.arrive.expect_tx %barrier, %n, predicate = %p : !llvm.ptr<3>, i32, i1");
    let intrinsic = kernel("%elected = nvvm.elect.sync -> i1\n llvm.store %elected, %barrier : i1, !llvm.ptr<3>");
    for (program, chip, version) in [
        (&kernel(""), "sm_50", "6.0"),
        (&kernel(""), "sm_90", "7.8"),
        (&inline, "sm_90", "8.0"),
        (&intrinsic, "sm_90", "8.0"),
    ] {
        let Outcome { stdout, stderr, .. } = ptx(program, chip, "");
        assert!(stdout.contains(&format!(".version {version}")), "{stdout}{stderr}");
    }
    let Outcome { status, stderr, .. } = ptx(&inline, "sm_90", "+ptx78");
    assert!(status.code() == Some(1) && stderr.contains("needs PTX 8.0"), "{stderr}");
}

#[test]
fn a_failure_of_the_driver_ends_the_run_with_its_reason() {
    for (function, message) in [
        ("cuInit", "error: the CUDA driver has no device to run on: the mock says no (NO_DEVICE)"),
        ("cuMemAlloc_v2", "error: CUDA cannot allocate 16 bytes: the mock says no (FAULT)"),
        ("cuModuleLoadDataEx", "cannot load a 'gpu.binary': the mock says no (FAULT)\nline 1: the mock's log"),
        (
            "cuLaunchKernel",
            "1x1x1 blocks of 4x1x1 threads: the mock says no (FAULT); a kernel reaches only memory from",
        ),
    ] {
        let Outcome { status, stdout, stderr, .. } = run_on_mock(VECTOR_ADD, "80", function);
        assert!(status.code() == Some(1) && stdout.is_empty() && stderr.contains(message), "{function}: {stderr}");
    }
}

#[test]
fn this_machine_adds_the_vectors_or_says_what_it_lacks() {
    let Outcome { status, stdout, stderr, .. } =
        tool::run(tool::tessir("tessir-run").arg("--gpu=cuda"), VECTOR_ADD).unwrap();
    let is_explained = stderr.contains("found no CUDA driver") || stderr.contains("has no device to run on");
    assert!(
        if status.success() { stdout.contains(SUMS) } else { status.code() == Some(1) && is_explained },
        "{stderr}"
    );
}

#[test]
fn a_launch_without_the_flag_names_it() {
    let Outcome { status, stderr, .. } = tool::run(&mut tool::tessir("tessir-run"), VECTOR_ADD).unwrap();
    assert!(status.code() == Some(1) && stderr.contains(":14:3: error: 'gpu.launch' op needs a GPU"), "{stderr}");
}
