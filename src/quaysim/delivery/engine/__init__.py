"""The compiled cores of the evaluator and the solvers."""
