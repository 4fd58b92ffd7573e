"""The engine: it runs any process, many runs to a vector and chunks of runs across threads."""

from .jobs import Job, Request, Stretch
from .process import Process, StoppingProcess
from .scheduling import Machine
from .schema import Schema
from .statistics import Moments, Statistics
