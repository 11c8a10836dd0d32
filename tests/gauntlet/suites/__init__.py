"""One module a suite, each with `arguments(parser)` and `main(args, backend)`."""
