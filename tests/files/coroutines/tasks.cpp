// CLANG: -std=c++20 -g
// LINK: -lstdc++
// EXECUTE
// OUTPUT: 0 1 1 2 3 5 8
// OUTPUT: dropped 9
// OUTPUT: chain 1000000
// OUTPUT: dropped 4
// OUTPUT: caught 4, done 1
// OUTPUT: aligned 1, sum 66
// OUTPUT: freed early 3
// OUTPUT: frames 0
#include <coroutine>
#include <cstdio>
#include <cstdlib>
#include <cstring>

static int frames;
// A freed frame is overwritten, so that any later use of it shows.
struct Counted {
  static void *operator new(size_t size) { return frames++, malloc(size); }
  static void operator delete(void *frame, size_t size) {
    frames--;
    memset(frame, 0xdd, size);
    asm volatile("" : : "r"(frame) : "memory");
    free(frame);
  }
};
struct Noisy {
  int number;
  ~Noisy() { printf("dropped %d\n", number); }
};

struct Task {
  struct promise_type : Counted {
    long value = 0;
    std::coroutine_handle<> caller = std::noop_coroutine();
    struct Return : std::suspend_always {
      auto await_suspend(std::coroutine_handle<promise_type> self) noexcept { return self.promise().caller; }
    };
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    Return final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(long next) { return value = next, std::suspend_always{}; }
    void return_value(long last) { value = last; }
    void unhandled_exception() { throw; }
  };
  std::coroutine_handle<promise_type> handle;
  ~Task() { handle.destroy(); }
  long next() { return handle.resume(), handle.promise().value; }
  bool await_ready() { return false; }
  auto await_suspend(std::coroutine_handle<> caller) { return handle.promise().caller = caller, handle; }
  long await_resume() { return handle.promise().value; }
};

Task fibonacci() {
  Noisy noisy{9};
  for (long low = 0, high = 1;; high += low, low = high - low) co_yield low;
}

Task one() { co_return 1; }

// Without symmetric transfer this would overflow the stack.
Task chain(int length) {
  long total = 0;
  while (length--) total += co_await one();
  co_return total;
}

Task thrower(int code) {
  Noisy noisy{code};
  co_yield 0;
  throw code;
}

struct Large { long parts[8]; };
Task aligned(Large large) {
  alignas(256) volatile long own[2] = {10, 20};
  co_yield reinterpret_cast<size_t>(own) % 256 == 0;
  for (long part : large.parts) own[0] = own[0] + part;
  co_return own[0] + own[1];
}

struct Detached {
  struct promise_type : Counted {
    Detached get_return_object() { return {3}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  int number;
};
struct Destroyer : std::suspend_always {
  bool await_suspend(std::coroutine_handle<> self) { return self.destroy(), true; }
};
Detached destroys_itself() { co_await Destroyer{}; }

int main() {
  {
    Task numbers = fibonacci();
    for (int count = 0; count < 7; count++) printf(count < 6 ? "%ld " : "%ld\n", numbers.next());
  }
  printf("chain %ld\n", chain(1000000).next());
  {
    Task task = thrower(4);
    task.next();
    try {
      task.next();
    } catch (int code) {
      printf("caught %d, done %d\n", code, task.handle.done());
    }
    Task other = aligned({{1, 2, 3, 4, 5, 6, 7, 8}});
    long is_aligned = other.next();
    printf("aligned %ld, sum %ld\n", is_aligned, other.next());
  }
  printf("freed early %d\n", destroys_itself().number);
  printf("frames %d\n", frames);
}
