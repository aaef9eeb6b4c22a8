; The sizes of a launch, under the names that ROCm's library has for them, so that a kernel does not need that library.
; They are in the HSA dispatch packet: three i16 from byte 4 are the workgroup's size, and three i32 from byte 12 are the
; grid's, counted in threads. The last workgroup along an axis may be partial. An axis past the third has size 1.

define internal i32 @group_size(i32 %axis) alwaysinline nounwind {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %first = getelementptr inbounds i8, ptr addrspace(4) %packet, i64 4
  %field = getelementptr inbounds i16, ptr addrspace(4) %first, i32 %axis
  %size = load i16, ptr addrspace(4) %field, align 2, !invariant.load !{}
  %wide = zext i16 %size to i32
  ret i32 %wide
}

define internal i32 @grid_size(i32 %axis) alwaysinline nounwind {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %first = getelementptr inbounds i8, ptr addrspace(4) %packet, i64 12
  %field = getelementptr inbounds i32, ptr addrspace(4) %first, i32 %axis
  %size = load i32, ptr addrspace(4) %field, align 4, !invariant.load !{}
  ret i32 %size
}

define i64 @__ockl_get_local_size(i32 %axis) alwaysinline nounwind {
  switch i32 %axis, label %none [i32 0, label %x  i32 1, label %y  i32 2, label %z]
x:
  %id.x = call i32 @llvm.amdgcn.workgroup.id.x()
  br label %known
y:
  %id.y = call i32 @llvm.amdgcn.workgroup.id.y()
  br label %known
z:
  %id.z = call i32 @llvm.amdgcn.workgroup.id.z()
  br label %known
known:
  %id = phi i32 [%id.x, %x], [%id.y, %y], [%id.z, %z]
  %group = call i32 @group_size(i32 %axis)
  %grid = call i32 @grid_size(i32 %axis)
  %before = mul i32 %id, %group
  %left = sub i32 %grid, %before
  %size = call i32 @llvm.umin.i32(i32 %left, i32 %group)
  %wide = zext i32 %size to i64
  ret i64 %wide
none:
  ret i64 1
}

define i64 @__ockl_get_num_groups(i32 %axis) alwaysinline nounwind {
  %exists = icmp ult i32 %axis, 3
  br i1 %exists, label %known, label %none
known:
  %group = call i32 @group_size(i32 %axis)
  %grid = call i32 @grid_size(i32 %axis)
  %last = sub i32 %grid, 1
  %before = udiv i32 %last, %group
  %count = add i32 %before, 1
  %wide = zext i32 %count to i64
  ret i64 %wide
none:
  ret i64 1
}

declare ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workgroup.id.y()
declare i32 @llvm.amdgcn.workgroup.id.z()
declare i32 @llvm.umin.i32(i32, i32)
