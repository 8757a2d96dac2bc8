"""TSK systems trained by gradient descent (Cui, Wu and Xu 2021)."""

import lazy_loader

# Imported lazily, since TSKModule requires torch and the estimators do not.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submod_attrs={"module": ["TSKModule"]})
