project('sum', 'c', 'cpp')

compiler = meson.get_compiler('c')
assert(compiler.has_argument('-fstack-protector-strong') and not compiler.has_argument('-femulated-tls'))
assert(compiler.sizeof('int') == 4 and compiler.has_function('printf'))

executable('program', 'main.cpp', link_with: shared_library('sum', 'sum.c'))
