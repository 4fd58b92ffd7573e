"""Seeded random programs in plain Python, each an environment whose reward depends on all that it computed.

Operations that can raise stand behind a test that protects them, so a branch taken by the wrong run shows.
"""

import math
import random

import fastbandit as fb

WHOLES = ("i", "j", "self.count")
FLOATS = ("x", "y", "self.level")
TEMPLATE = """
def clipped(value, limit=50.0):
    if value > limit:
        return limit
    return max(value, -limit)

def first_over(values, level):
    for place, value in enumerate(values):
        if value > level:
            return place, value
    return 0, -1.0

class Generated(fb.Environment):
    arms = 4
    rate = 0.75
    order = (2, 0, 3, 1)
    weights = ((0.5, -1.5, 2.0), (0.0, 1.0, -0.25))

    count = fb.PerRun(int)
    level = fb.PerRun(float, 0.5)
    values = fb.PerArm(float, [0.5, -1, 2, 0])
    pulls = fb.PerArm(int)
    table = fb.Array(float, (3, "arms"))

    def mean(self, arm, step):
        return 0.0

    def pull(self, arm, step):
        total = self.outer(arm, step)
        for other in range(self.arms):
            total = total * 0.9 + self.values[other] + self.pulls[other] / 7 + self.table[step % 3, other]
        return total + self.level + self.count + self.random.uniform()

    def outer(self, arm, step):
        i, j, x, y = arm, step, self.random.uniform(-2, 2), self.rate
{outer}
        return x + y / 3 + i / 5 + j / 7

    def inner(self, i, x):
        arm, step, j, y = 1, 2, 3, 0.25
{inner}
        return x - y + i * j / 11
"""


def generated(seed):
    """The class, and its source."""
    writer = _Writer(random.Random(seed))
    inner = writer.block(2, 3, [], in_loop=False)
    writer.may_call = True
    source = TEMPLATE.format(inner=inner, outer=writer.block(2, 6, [], in_loop=False))
    names = {"fb": fb, "math": math, "__name__": __name__}
    exec(source, names)
    return names["Generated"], source


class _Writer:
    def __init__(self, rng):
        self.rng = rng
        self.may_call = False
        self.loops = 0

    def fill(self, templates, depth, counters):
        """One of the templates, with a fresh expression for each of W, F, B and A, and a name for w and f."""
        makers = {
            "W": lambda: self.whole(depth - 1, counters),
            "F": lambda: self.number(depth - 1, counters),
            "B": lambda: self.test(depth - 1, counters),
            "A": lambda: f"({self.whole(depth - 1, counters)} % 4)",
        }
        text = self.rng.choice(templates)
        text = text.replace("@w", self.rng.choice(WHOLES)).replace("@f", self.rng.choice(FLOATS))
        first, *rest = text.split("@")
        return first + "".join(makers[piece[0]]() + piece[1:] for piece in rest)

    def whole(self, depth, counters):
        if depth <= 0:
            return self.rng.choice([*WHOLES, *counters, *counters, "arm", "step", "2", "5", "(-3)"])
        templates = [
            *(
                "(@W + @W)",
                "(@W - @W)",
                "(@W * @W)",
                "(@W // 3)",
                "(@W % 5)",
                "(@W % -4)",
                "(-@W)",
                "abs(@W)",
            ),
            *("(@W // @w if @w else 1)", "(@W if @B else @W)", "max(@W, @W)", "min(@W, 3, @W)", "(@W or @W)"),
            *("int(clipped(@F))", "round(clipped(@F))", "math.floor(clipped(@F))", "math.ceil(clipped(@F))"),
            *(
                "int(@B)",
                "(@W >> 1)",
                "(@W << 2)",
                "(@W & 6)",
                "(@w ** 2)",
                "self.pulls[@A]",
                "self.order[@A]",
            ),
            *("(self.pulls[@w] if 0 <= @w < 4 else 7)", "sum(self.pulls)", "first_over(self.values, @F)[0]"),
            *("self.random.integer(3)", "(self.random.integer(@w) if @w > 0 else 0)", "(1, i, j)[@W % 3]"),
            "self.random.argmax(self.pulls)",
            "(self.random.weighted(self.values) if min(self.values) > 0 else 0)",
        ]
        return self.fill(templates, depth, counters)

    def number(self, depth, counters):
        if depth <= 0:
            return self.rng.choice([*FLOATS, *FLOATS, "self.rate", "0.5", "(-1.25)"])
        templates = [
            *("(@F + @F)", "(@F - @W)", "(@F * @F)", "(@W / 3)", "(@F / @w if @w != 0 else 0.0)", "abs(@F)"),
            *("(@F if @B else @F)", "max(@F, @F)", "min(@F, @F)", "float(@W)", "(@F % 1.5)", "(@f ** 2)"),
            *("(math.log(@f) if @f > 0 else 1.0)", "(math.sqrt(@f) if @f >= 0 else 2.0)", "math.sin(@F)"),
            *("math.exp(clipped(@F, 3.0))", "clipped(@F, limit=2.0)", "self.values[@A]", "max(self.values)"),
            *("self.table[@W % 3, @A]", "self.weights[@W % 2, @W % 3]", "first_over(self.values, @F)[1]"),
            *("self.random.uniform()", "self.random.normal(@F, 1)", "self.random.bernoulli(0.5)"),
            *("(self.random.beta(@f, 2) if @f > 0.1 else 0.5)", "self.random.normal()"),
            *("self.inner(@W % 9, clipped(@F))" for _ in range(3) if self.may_call),
        ]
        return self.fill(templates, depth, counters)

    def test(self, depth, counters):
        templates = [
            "(@F < @F)",
            "(@W >= @W)",
            "(@W == @W)",
            "(step % 2 == 0)",
            "(self.random.uniform() < 0.4)",
        ]
        if depth > 0:
            templates += [
                "(@B and @B)",
                "(@B or @B)",
                "(not @B)",
                "(@W < @W <= @W)",
                "(@w != 0 and 6 % @w == 0)",
            ]
        return self.fill(templates, depth, counters)

    def block(self, indent, length, counters, in_loop):
        return "\n".join(self.statement(indent, counters, in_loop) for _ in range(length))

    def statement(self, indent, counters, in_loop):
        margin = "    " * indent
        form = self.rng.choice(
            ["simple", "simple", "if", "if", "leave", "for", "while"] if indent < 5 else ["simple"]
        )
        if form == "simple":
            templates = [
                *("@w = @W % 11 - 2", "@f = clipped(@F)", "x, y = y * 0.5, clipped(@F)", "self.count += 1"),
                *(
                    "self.values[@A] = clipped(@F)",
                    "self.pulls[@A] += 1",
                    "self.table[@W % 3, @A] = clipped(@F)",
                ),
                *("i = 1", "y = 0.5", "j = step"),
            ]
            return margin + self.fill(templates, 3, counters)
        if form == "leave":
            ways = ["return clipped(@F)", *(["break", "continue"] * 2 if in_loop else [])]
            return f"{margin}if {self.test(1, counters)}:\n{margin}    {self.fill(ways, 2, counters)}"
        if form == "if":
            heads = [f"if {self.test(2, counters)}:", f"elif {self.test(1, counters)}:", "else:"]
            heads = [heads[0], *(head for head in heads[1:] if self.rng.random() < 0.4)]
            return "\n".join(
                f"{margin}{head}\n{self.block(indent + 1, 2, counters, in_loop)}" for head in heads
            )
        self.loops += 1
        counter = f"k{self.loops}"
        if form == "for":
            ranges = ["self.arms", "3", "@A", "@A, 4", "@A, -1, -1", "0, 5, 1 + @A"]
            head = f"{margin}for {counter} in range({self.fill(ranges, 1, counters)}):"
        else:
            head = f"{margin}{counter} = 0\n{margin}while {counter} < 4 and {self.test(1, counters)}:"
            head += f"\n{margin}    {counter} += 1"
        loop = f"{head}\n{self.block(indent + 1, 2, [*counters, counter], True)}"
        if self.rng.random() < 0.2:
            loop += f"\n{margin}else:\n{self.block(indent + 1, 1, counters, in_loop)}"
        return loop + (f"\n{margin}j = {counter}" if form == "while" else "")
