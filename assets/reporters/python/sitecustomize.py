"""Python loads this at start-up through PYTHONPATH. It waits for a test runner, and hands on to the user's own."""

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
HOOKS = {"_pytest.config": "gaffer_pytest", "unittest.runner": "gaffer_unittest"}


def load(name):
    """Imports one of gaffer's modules, whose folder is no longer on the path."""
    sys.path.insert(0, HERE)
    try:
        return __import__(name)
    finally:
        sys.path.remove(HERE)


class RunnerWatcher:
    """Calls a hook's attach() as soon as its runner's module has been imported."""

    def __init__(self):
        self.waiting = dict(HOOKS)

    def find_spec(self, name, path=None, target=None):
        hook = self.waiting.pop(name, None)
        if hook is None:
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)
        if spec is None or type(spec.loader).__name__ != "SourceFileLoader":
            return None
        execute = spec.loader.exec_module

        def execute_and_attach(module):
            execute(module)
            load(hook).attach(module)

        spec.loader.exec_module = execute_and_attach
        return spec


def hand_on():
    this = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError as error:
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != HERE]
if os.environ.get("GAFFER_REPORTS") and sys.version_info >= (3, 6):
    sys.meta_path.insert(0, RunnerWatcher())
hand_on()
