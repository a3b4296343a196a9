target triple = "x86_64-pc-windows-msvc"

declare i32 @__CxxFrameHandler3(...)
declare i32 @work(ptr)
declare void @llvm.localescape(...)
declare ptr @llvm.localrecover(ptr, ptr, i32)
declare ptr @llvm.objc.retain(ptr)

define i32 @nested(ptr %p, i1 %c) personality ptr @__CxxFrameHandler3 {
entry:
  %slot = alloca i32
  %escaped = alloca ptr
  call void (...) @llvm.localescape(ptr %escaped)
  %a = invoke i32 @work(ptr %p) to label %second unwind label %dispatch
second:
  %b = invoke i32 @work(ptr %slot) to label %exit unwind label %dispatch
dispatch:
  %seen = phi i32 [ 0, %entry ], [ %a, %second ]
  %switch = catchswitch within none [label %first_handler, label %second_handler] unwind label %cleanup
first_handler:
  %catch = catchpad within %switch [ptr null, i32 0, ptr %slot]
  %kept = call ptr @llvm.objc.retain(ptr %p) [ "funclet"(token %catch) ]
  %inner = invoke i32 @work(ptr %kept) [ "funclet"(token %catch) ] to label %caught unwind label %inner_cleanup
caught:
  br i1 %c, label %leave, label %dead_end
leave:
  catchret from %catch to label %exit
dead_end:
  unreachable
inner_cleanup:
  %nested = cleanuppad within %catch []
  cleanupret from %nested unwind label %cleanup
second_handler:
  %all = catchpad within %switch [ptr null, i32 64, ptr null]
  catchret from %all to label %exit
cleanup:
  %pad = cleanuppad within none []
  %ignored = call i32 @leaf(ptr %p) [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
exit:
  %r = phi i32 [ %b, %second ], [ %inner, %leave ], [ %seen, %second_handler ]
  ret i32 %r
}

define internal i32 @leaf(ptr %frame) {
  %address = call ptr @llvm.localrecover(ptr @nested, ptr %frame, i32 0)
  %object = call ptr @llvm.objc.retain(ptr %address)
  %v = load i32, ptr %object
  ret i32 %v
}
