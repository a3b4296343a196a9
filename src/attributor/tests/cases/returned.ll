; Returned values, resolved through calls.
; options: only=returned

declare ptr @opaque(ptr)
declare ptr @declared(ptr returned)

; has: (i32 returned %x, i32 %y)
define i32 @first(i32 %x, i32 %y) {
  ret i32 %x
}

; Two calls of one callee pass different operands.
; has: (i32 %a, i32 %b, i1 %c)
define i32 @two_calls_differ(i32 %a, i32 %b, i1 %c) {
  %x = call i32 @first(i32 %a, i32 %b)
  %y = call i32 @first(i32 %b, i32 %a)
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

; has: (i32 %a, i32 returned %b, i1 %c)
define i32 @two_calls_agree(i32 %a, i32 %b, i1 %c) {
  br i1 %c, label %then, label %else
then:
  %x = call i32 @first(i32 %b, i32 %a)
  ret i32 %x
else:
  %y = call i32 @first(i32 %b, i32 0)
  ret i32 %y
}

; has: (ptr returned %p, i1 %c)
define ptr @recursive(ptr %p, i1 %c) {
  br i1 %c, label %again, label %done
again:
  %r = call ptr @recursive(ptr %p, i1 false)
  ret ptr %r
done:
  ret ptr %p
}

; The parameter of the inner call is not that of the outer.
; lacks: returned
define i32 @swaps(i32 %a, i32 %b, i1 %c) {
  br i1 %c, label %again, label %done
again:
  %r = call i32 @swaps(i32 %b, i32 %a, i1 false)
  ret i32 %r
done:
  ret i32 %a
}

; has: (ptr returned %p)
define ptr @through_declaration(ptr %p) {
  %r = call ptr @declared(ptr %p)
  ret ptr %r
}

; has: (i32 returned %x)
define i32 @through_memory(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %r = load i32, ptr %slot
  ret i32 %r
}

; lacks: returned
define ptr @moved(ptr %p) {
  %r = getelementptr i8, ptr %p, i64 1
  ret ptr %r
}

; lacks: returned
define ptr @copy(ptr byval(i32) %p) {
  ret ptr %p
}

; lacks: returned
define weak i32 @replaceable(i32 %x) {
  ret i32 %x
}

; lacks: returned
define i32 @through_replaceable(i32 %x) {
  %r = call i32 @replaceable(i32 %x)
  ret i32 %r
}
