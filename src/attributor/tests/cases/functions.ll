; Attributes of functions.
; options: only=nounwind;nosync;nofree;norecurse;willreturn;noreturn;mustprogress;nonconvergent

declare void @unknown()
declare void @leaf() nocallback
declare i32 @reader() memory(read)
declare void @barrier() convergent
declare void @free(ptr)
declare noalias ptr @malloc(i64)
declare i32 @personality(...)

; has: mustprogress nofree norecurse nosync nounwind willreturn
define void @empty() {
  ret void
}

; has: @calls_unknown() {
define void @calls_unknown() {
  call void @unknown()
  ret void
}

; has: @calls_leaf() norecurse {
define void @calls_leaf() {
  call void @leaf()
  ret void
}

; has: @calls_reader() nofree nosync {
define void @calls_reader() {
  call i32 @reader()
  ret void
}

; has: nofree nosync nounwind {
define void @ping(i1 %c) {
  br i1 %c, label %again, label %done
again:
  call void @pong(i1 %c)
  ret void
done:
  ret void
}

define void @pong(i1 %c) {
  call void @ping(i1 %c)
  ret void
}

; has: noreturn
; lacks: willreturn
define void @endless() {
  call void @endless()
  ret void
}

; has: norecurse
define internal void @only_below_main() {
  call void @unknown()
  ret void
}

define void @main() norecurse {
  call void @only_below_main()
  ret void
}

; has: nounwind
define void @catches_all() personality ptr @personality {
  invoke void @unknown() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret void
}

; lacks: nounwind
define void @catches_some() personality ptr @personality {
  invoke void @unknown() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr @empty
  br label %done
done:
  ret void
}

; has: nounwind
define void @resume_is_dead() personality ptr @personality {
  invoke void @empty() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
done:
  ret void
}

; has: nosync
define void @relaxed(ptr %p) {
  store atomic i32 0, ptr %p monotonic, align 4
  ret void
}

; lacks: nosync
define void @releases(ptr %p) {
  store atomic i32 0, ptr %p release, align 4
  ret void
}

; lacks: nosync
; lacks: willreturn
define void @volatile_store(ptr %p) {
  store volatile i32 0, ptr %p
  ret void
}

; lacks: nofree
define void @frees(ptr %p) {
  call void @free(ptr %p)
  ret void
}

; has: nofree
define void @frees_its_own() {
  %p = call ptr @malloc(i64 4)
  call void @free(ptr %p)
  ret void
}

; has: willreturn
define void @counts(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ne i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; An even step may miss the bound.
; lacks: willreturn
define void @may_miss(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Every value is at most 255.
; lacks: willreturn
define void @inclusive_bound(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ule i8 %i, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: willreturn
define void @must_progress(ptr %p, i1 %spin) mustprogress {
entry:
  br label %loop
loop:
  store i8 0, ptr %p
  br i1 %spin, label %loop, label %done
done:
  ret void
}

define void @spins(i1 %spin) {
entry:
  br label %loop
loop:
  br i1 %spin, label %loop, label %done
done:
  ret void
}

; A callee without mustprogress may spin.
; lacks: willreturn
define void @calls_spinner(i1 %spin) mustprogress {
  call void @spins(i1 %spin)
  ret void
}

; lacks: convergent
define void @needlessly() convergent {
  ret void
}

; has: convergent
define void @waits() convergent {
  call void @barrier()
  ret void
}

; has: @replaceable() {
define linkonce_odr void @replaceable() {
  ret void
}

; has: @calls_replaceable() {
define void @calls_replaceable() {
  call void @replaceable()
  ret void
}

; has: call void %f() nofree nosync nounwind
define void @calls_either(i1 %c) {
  %f = select i1 %c, ptr @empty, ptr @endless
  call void %f()
  ret void
}
