"""Holds the operators of a running program against the CPU. It measures; rocmcheck judges."""
