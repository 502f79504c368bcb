"""Repeats the calls that went wrong, for the search for a cure. Run as a module, with the file that lists them."""

import json
import os
import sys
from typing import Any, Dict

import torch

from .journal import Journal
from .judging import Judge
from .mode import DEVICE_ERROR
from .operators import Operator
from .recipes import function_named, rebuilt
from .references import call
from .reporting import describe, entry_for


def worst_of(judge: Judge, case: Dict[str, Any], repeats: int) -> Dict[str, Any]:
    described = torch.load(case["saved"], weights_only=True) if case["saved"] else json.loads(case["recipe"])
    operator = Operator(function_named(described["operator"]), "CUDA")
    entries = []
    for _ in range(repeats):
        named = {
            name: rebuilt(value, case["device"], judge.generator) for name, value in described["arguments"].items()
        }
        kind = judge.kind_of(operator, list(named.values()), {})
        snapshot = judge.snapshot(kind, named)
        kind.turns += 1
        try:
            measured = snapshot.measure(named, call(operator.function, named))
        except RuntimeError as error:
            if not DEVICE_ERROR.search(str(error)):
                raise
            return dict(describe(operator, named), error_message=str(error).split("\n")[0][:400])
        entries.append((measured["severity"], entry_for(snapshot, named, measured)))
    return max(entries, key=lambda pair: pair[0])[1]


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        order = json.load(file)
    change = json.loads(os.environ["ROCMCHECK_CHANGE"])
    for name in change["unset"]:
        os.environ.pop(name, None)
    os.environ.update(change["set"])
    if order["prefers_rocblas"]:
        torch.backends.cuda.preferred_blas_library("cublas")
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    judge = Judge(Journal())
    for case in order["cases"]:
        judge.journal.add("measured", dict(worst_of(judge, case, order["repeats"]), label=case["label"]))
    os._exit(0)  # GPU libraries can hang in their exit handlers.


main()
