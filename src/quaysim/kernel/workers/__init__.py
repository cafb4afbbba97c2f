"""Worker processes, in which solvers and the runs of experiments can be timed out and ended."""
