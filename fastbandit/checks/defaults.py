"""Defaults that can be told from the same values when a user states them."""


class Default:
    """Marks a value that the user left to the library."""


class DefaultNumber(float, Default):
    pass


class DefaultPair(tuple[float, float], Default):
    pass
