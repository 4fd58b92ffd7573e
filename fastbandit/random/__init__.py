"""Random streams, and the distributions drawn from them."""

from .binomial import CountSampler
from .bulk import normals_for
from .stream import Stream
