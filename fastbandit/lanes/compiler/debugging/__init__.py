"""`debug=True`: the kernel plays one run at a time, and calls users' plain methods in the interpreter."""

from .calls import InterpretedCall
