"""The shipped investigators, built on the public API of `solver_ai` alone."""
