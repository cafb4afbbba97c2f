"""The exit codes that shells give to an end by a signal."""

INTERRUPTED = 130
PIPE_CLOSED = 141
