; What only IR can ask of the convention. The callees take the addresses that the callers must pass.
; PLATFORMS: windows
; EXECUTE
%Triple = type { i64, i64, i64 }
@triple = constant %Triple { i64 1, i64 2, i64 3 }
@hidden = global [3 x ptr] [ptr @takes_addresses, ptr @takes_values, ptr @forwards]

define i64 @takes_addresses(ptr %triple, ptr %vector, i64 %low, i64 %high, ptr %extended, ptr %quad) {
  %last = getelementptr i64, ptr %triple, i64 2
  %a = load i64, ptr %last
  store i64 0, ptr %last
  %lanes = load <2 x i64>, ptr %vector, align 16
  %b = extractelement <2 x i64> %lanes, i32 1
  %float = load x86_fp80, ptr %extended
  %c = fptosi x86_fp80 %float to i64
  %d = load i64, ptr %quad
  %ab = add i64 %a, %b
  %cd = add i64 %c, %d
  %halves = sub i64 %high, %low
  %most = add i64 %ab, %cd
  %all = add i64 %most, %halves
  ret i64 %all
}

define x86_fp80 @takes_values(<2 x i64> %vector, i32, i32, ptr byval(%Triple) %triple, x86_fp80 %extended) {
  %a = extractelement <2 x i64> %vector, i32 0
  %b = load i64, ptr %triple
  %sum = add i64 %a, %b
  %float = sitofp i64 %sum to x86_fp80
  %all = fadd x86_fp80 %float, %extended
  ret x86_fp80 %all
}

define double @sums(i32 %count, ...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %a = va_arg ptr %list, double
  %vector = va_arg ptr %list, <2 x double>
  %b = extractelement <2 x double> %vector, i32 1
  %sum = fadd double %a, %b
  ret double %sum
}

define double @forwards(i32 %count, ...) {
  %sum = musttail call double (i32, ...) @sums(i32 %count, ...)
  ret double %sum
}

define tailcc i64 @counts(i64 %n, i64 %total) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %end, label %more
more:
  %result = tail call tailcc i64 @takes_more(i64 %n, i64 %total, i64 1, i64 2, i64 3, i64 4, i64 5)
  ret i64 %result
end:
  ret i64 %total
}

define tailcc i64 @takes_more(i64 %n, i64 %total, i64 %one, i64, i64, i64, i64 %five) noinline {
  %less = sub i64 %n, %one
  %sum = add i64 %total, %five
  %result = tail call tailcc i64 @counts(i64 %less, i64 %sum)
  ret i64 %result
}

define i32 @main() {
  %slots = alloca [3 x <2 x i64>]
  %callees = load volatile [3 x ptr], ptr @hidden
  %first = extractvalue [3 x ptr] %callees, 0
  %second = extractvalue [3 x ptr] %callees, 1
  %third = extractvalue [3 x ptr] %callees, 2
  %sum = call i64 %first(ptr byval(%Triple) @triple, <2 x i64> <i64 0, i64 10>, i128 u0x650000000000000001,
                         x86_fp80 0xK4008FA00000000000000, fp128 bitcast (i128 10000 to fp128))
  %a = icmp eq i64 %sum, 11113

  %vector = getelementptr <2 x i64>, ptr %slots, i64 1
  %extended = getelementptr <2 x i64>, ptr %slots, i64 2
  store <2 x i64> <i64 6, i64 0>, ptr %vector
  store x86_fp80 0xK4008FA00000000000000, ptr %extended
  %returned = call ptr %second(ptr %slots, ptr %vector, i32 0, i32 0, ptr @triple, ptr %extended)
  %float = load x86_fp80, ptr %returned
  %whole = fptosi x86_fp80 %float to i32
  %b = icmp eq i32 %whole, 1007

  %total = call double (i32, ...) %third(i32 2, double 1.5, <2 x double> <double 0.0, double 2.0>)
  %c = fcmp oeq double %total, 3.5
  %count = call tailcc i64 @counts(i64 1000000, i64 0)
  %d = icmp eq i64 %count, 5000000

  %ab = and i1 %a, %b
  %cd = and i1 %c, %d
  %all = and i1 %ab, %cd
  %status = select i1 %all, i32 0, i32 1
  ret i32 %status
}
