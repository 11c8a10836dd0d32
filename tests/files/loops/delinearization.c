// CLANG: -fno-discard-value-names
// RUN: --passes sroa,instcombine,simplifycfg,print<delinearization> --emit llvm-ir

// CHECK-LABEL: Function @cube:
// CHECK-NEXT: is %a[{0,+,1}<{{.*}}>][{1,+,1}<{{.*}}>][{0,+,2}<{{.*}}>] in an array [][%m][%o]
void cube(long n, long m, long o, double a[n][m][o]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m - 1; j++)
      for (long k = 0; k < o / 2; k++) a[i][j + 1][2 * k] = 1;
}

// CHECK-LABEL: Function @row:
// CHECK-NOT: in an array
void row(long n, double *a) { for (long i = 0; i < n; i++) a[i] = 1; }
