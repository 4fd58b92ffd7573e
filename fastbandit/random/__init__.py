"""Random streams, and the distributions drawn from them."""

from .binomial import CountSampler
from .stream import Stream
