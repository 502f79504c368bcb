"""Python runs this as it starts, since `rocmcheck verify` puts its folder on PYTHONPATH. It waits for PyTorch."""

import importlib.machinery
import importlib.util
import os
import sys
from typing import Any

HERE = os.path.dirname(os.path.abspath(__file__))


def start_watching() -> None:
    try:
        sys.path.insert(0, HERE)
        try:
            from rocmcheck_watcher import mode
        finally:
            sys.path.remove(HERE)
        mode.start()
    except Exception as error:
        try:
            with open(os.path.join(HERE, f"{os.getpid()}.failure"), "w", encoding="utf-8") as note:
                note.write(f"{type(error).__name__}: {error}")
        except OSError:
            pass  # rocmcheck has gone, and the program goes on.


class TorchFinder:
    """Finds what the others would, and starts the watcher once that has been imported."""

    is_searching = False

    def find_spec(self, name: str, _path: Any = None, _target: Any = None) -> Any:
        if name != "torch" or self.is_searching:
            return None
        self.is_searching = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self.is_searching = False
        if spec is None or not isinstance(spec.loader, importlib.machinery.SourceFileLoader):
            return spec
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_watch(module: Any) -> None:
            if self in sys.meta_path:
                sys.meta_path.remove(self)
            execute(module)
            start_watching()

        loader.exec_module = execute_and_watch
        return spec


def run_the_hidden_one() -> None:
    """A distribution or the user may have a sitecustomize too."""
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if spec is not None and spec.loader is not None:
        sys.modules["sitecustomize"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["sitecustomize"])


sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != HERE]
if "torch" in sys.modules:
    start_watching()
else:
    sys.meta_path.insert(0, TorchFinder())
run_the_hidden_one()
