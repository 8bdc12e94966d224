from importlib import import_module
from pkgutil import iter_modules, walk_packages

import truerate


def test_no_export_has_the_name_of_a_module_which_would_replace_it_once_imported():
    names = (one.name for one in walk_packages(truerate.__path__, "truerate.") if one.ispkg)
    lazy = [one for one in map(import_module, names) if hasattr(one, "__getattr__")]
    assert len(lazy) > 10
    for package in lazy:
        modules = {one.name for one in iter_modules(package.__path__)}
        assert not modules.intersection(package.__all__), package.__name__
