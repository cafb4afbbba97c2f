"""A simulator for ports and logistics. `import quaysim as qs` gives every public name."""


# This module imports nothing until a name is asked for, so that the command line is at once ready for Ctrl-C.
def __getattr__(name):
    import lazy_loader

    namespace = globals()
    namespace["__getattr__"], namespace["__dir__"], namespace["__all__"] = lazy_loader.attach_stub(__name__, __file__)
    return namespace[name] if name in namespace else namespace["__getattr__"](name)


def __dir__():
    return __getattr__("__all__")
