"""Fuzzing of the parsers, with libFuzzer, ASan and UBSan."""
