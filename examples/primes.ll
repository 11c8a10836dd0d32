; Counts the primes below a million with the sieve of Eratosthenes.

@composite = internal global [1000000 x i8] zeroinitializer
@format = private constant [38 x i8] c"There are %d primes below a million.\0A\00"

declare i32 @printf(ptr, ...)

define internal void @cross_out_multiples(i64 %prime) {
entry:
  %square = mul i64 %prime, %prime
  br label %test

test:
  %multiple = phi i64 [ %square, %entry ], [ %next, %cross_out ]
  %inside = icmp ult i64 %multiple, 1000000
  br i1 %inside, label %cross_out, label %done

cross_out:
  %flag = getelementptr inbounds i8, ptr @composite, i64 %multiple
  store i8 1, ptr %flag
  %next = add i64 %multiple, %prime
  br label %test

done:
  ret void
}

define i32 @main() {
entry:
  br label %examine

examine:
  %number = phi i64 [ 2, %entry ], [ %next, %advance ]
  %count = phi i32 [ 0, %entry ], [ %new_count, %advance ]
  %flag = getelementptr inbounds i8, ptr @composite, i64 %number
  %mark = load i8, ptr %flag
  %is_prime = icmp eq i8 %mark, 0
  br i1 %is_prime, label %found, label %advance

found:
  call void @cross_out_multiples(i64 %number)
  %one_more = add i32 %count, 1
  br label %advance

advance:
  %new_count = phi i32 [ %count, %examine ], [ %one_more, %found ]
  %next = add i64 %number, 1
  %again = icmp ult i64 %next, 1000000
  br i1 %again, label %examine, label %report

report:
  call i32 (ptr, ...) @printf(ptr @format, i32 %new_count)
  ret i32 0
}

; Position-independent code, which is what the system's linker expects.
!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
