// Pointers have no `umin`, so a search for the least of them is no integer reduction.
// EXECUTE
#define SIZE 64

__attribute__((noinline)) char *least(char **all, int n, char *best) {
#pragma clang loop vectorize_width(2)
  for (int i = 0; i < n; i++) {
    char *next = all[i];
    best = next < best ? next : best;
  }
  return best;
}

int main(void) {
  char text[SIZE], *all[SIZE];
  for (int i = 0; i < SIZE; i++) all[i] = text + (i * 5 + 3) % SIZE;
  return least(all, SIZE, text + 9) != text;
}
