; A loop with three entries, switches on odd types, and paths that cannot be taken.
define void @work(ptr %in, ptr %out) {
entry:
  %key = load i64, ptr %in, align 4
  %word = trunc i64 %key to i32
  %way = urem i32 %word, 3
  %narrow = trunc i32 %way to i8
  switch i8 %narrow, label %never [ i8 0, label %a  i8 1, label %b  i8 2, label %c ]

a:
  %a.x = phi i32 [ %word, %entry ], [ %c.y, %c ], [ %b.y, %b ]
  %a.n = phi i32 [ 0, %entry ], [ %c.m, %c ], [ %b.n, %b ]
  %a.y = mul i32 %a.x, 5
  %a.m = add i32 %a.n, 1
  %a.stop = icmp ugt i32 %a.m, 9
  br i1 %a.stop, label %done, label %b

b:
  %b.x = phi i32 [ 7, %entry ], [ %a.y, %a ]
  %b.n = phi i32 [ 3, %entry ], [ %a.m, %a ]
  %b.y = xor i32 %b.x, %word
  %b.low = icmp slt i32 %b.y, 0
  br i1 %b.low, label %a, label %c

c:
  %c.x = phi i32 [ 11, %entry ], [ %b.y, %b ]
  %c.n = phi i32 [ 1, %entry ], [ %b.n, %b ]
  %c.y = add i32 %c.x, 12345
  %c.m = add i32 %c.n, 2
  br label %a

done:
  store i32 %a.y, ptr %out
  %tag = and i64 %key, 4294967297
  switch i64 %tag, label %other [ i64 4294967296, label %high  i64 1, label %low ]

high:
  store i32 %a.m, ptr %out
  ret void

low:
  %out.1 = getelementptr inbounds i32, ptr %out, i32 1
  store i32 %a.m, ptr %out.1
  br label %other

other:
  ret void

never:
  unreachable
}
