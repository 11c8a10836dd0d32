# A workflow for GitHub Actions that compiles a C library for several targets, all on Linux.
# Copy it into .github/workflows, and set the repository variables RCC_BACKEND_URL and RCC_BACKEND_REVISION.
name: Cross-compile

on: [push, pull_request]

jobs:
  compiler:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/cache@v4
        id: cache
        with:
          path: rcc
          key: rcc-backend-${{ vars.RCC_BACKEND_REVISION }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: |
          rustup update stable
          cargo install --locked --git "$URL" --rev "$REVISION" --root rcc rcc-backend
        env:
          URL: ${{ vars.RCC_BACKEND_URL }}
          REVISION: ${{ vars.RCC_BACKEND_REVISION }}

  library:
    needs: compiler
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        include:
          - { name: x86-64, flags: --target=x86_64-linux-gnu }
          - { name: x86-64-v3, flags: --target=x86_64-linux-gnu -march=x86-64-v3 }
          - { name: aarch64, flags: --target=aarch64-linux-gnu }
          - { name: armv7, flags: --target=arm-linux-gnueabihf -mthumb -mfpu=vfpv3-d16 }
          - { name: cortex-m4, flags: --target=arm-none-eabihf -mcpu=cortex-m4 }
          - { name: cortex-m55, flags: --target=arm-none-eabihf -mcpu=cortex-m55 }
          - { name: windows, flags: --target=x86_64-pc-windows-gnu }
          - { name: macos-x86-64, flags: --target=x86_64-apple-macos11 }
          - { name: macos-arm64, flags: --target=arm64-apple-macos11 }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: rcc
          key: rcc-backend-${{ vars.RCC_BACKEND_REVISION }}
          fail-on-cache-miss: true
      - run: sudo apt-get update && sudo apt-get install -y clang-18
      - run: echo "$PWD/rcc/bin" >> "$GITHUB_PATH"
      - run: rcc-cc ${{ matrix.flags }} -O2 -ffreestanding -c checksum.c
      - uses: actions/upload-artifact@v4
        with:
          name: checksum-${{ matrix.name }}
          path: checksum.o
