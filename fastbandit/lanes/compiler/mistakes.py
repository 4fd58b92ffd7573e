"""Turning Numba's report of code that it cannot compile into one line, with the remedy if there is one."""

import linecache
import re
from types import FunctionType

from ...parts.users import outside_values, package_of

IN_A_LOOP = "take one arm at a time, in `for arm in range(self.arms):`"
DECLARE = (
    "compiled code cannot make lists, arrays or text. Declare an array in the class, as in"
    " `scores = fb.PerArm(float)` or with fb.Array, and fill it in a loop"
)
NO_SCIPY = (
    "compiled code cannot call SciPy: use math, the draws of self.random, or fb.beta_quantile,"
    " fb.normal_quantile, fb.kl, fb.kl_upper and fb.kl_lower; or compute a table first, and pass it as a"
    " parameter"
)
STATE = r"(?:Rows|Matrix)\("

# The first pattern that is found in the report gives the message, in which {1} is what it captured.
REMEDIES = {
    r"Untyped global name 'breakpoint'": "breakpoint() works only in the interpreter: pass debug=True",
    r"cannot be determined, operation: (?:unknown|.*compare_op)|Type of variable '\$\d+compare_op": (
        "cannot work out a type here. If this uses `:=` in a `while`, assign before the loop and at its end"
    ),
    r"OptionalType": "a variable that may be None cannot be used as a number: start it at -1, or at math.inf",
    r"yield in a closure|Cannot capture|Untyped global name '(?:all|any|reversed|sorted)'": (
        "compiled code has no generators, lambdas, all(), any(), reversed() or sorted(): write a `for` loop"
    ),
    r"reflected list|Numba type of <class '(?:dict|list)'>": (
        "compiled code cannot read a global list or dict: make it a tuple, or a parameter"
    ),
    r"Cannot unify \w+_[0-9a-f]{16} and": "a variable holds one policy: call each in its own branch",
    r">>> clip\(": "cannot compile np.clip() of a number: write min(max(x, low), high)",
    r"(?s)(?:function (?:truth|not_)>|class 'bool'>).*Lanes": (
        "`if`, `while`, `and`, `or` and `not` cannot test lanes: use where(), any_lane(), &, | and ~"
    ),
    rf"(?:Unknown attribute '|>>> )(argmax|argmin)(?:' of type |\(){STATE}": (
        "cannot compile {1}(): use self.random.argmax(values), which breaks ties fairly"
    ),
    rf"(?:Unknown attribute '|>>> )a?(sum|min|max)(?:' of type |\(){STATE}": (
        "state is not a NumPy array: write {1}(values) for one number of each arm, or " + IN_A_LOOP
    ),
    r"NRT required|>>> (?:zeros|ones|empty|full|array|arange|eye|linspace)(?:_like)?\(": DECLARE,
    rf"Unknown attribute '(\w+)' of type {STATE}": "state is not a NumPy array, and has no {1}: " + IN_A_LOOP,
    r"raised a specific error:\s+TypingError: (?!Failed)(.*(?:index|variable|parameter).*)": "{1}",
    rf">>> (?:dot|matmul|outer)\([^\n]*{STATE}": (
        "NumPy's products do not take state: use fb.dot, fb.multiply, fb.quadratic or fb.add_outer"
    ),
    rf">>> \w+\([^\n]*{STATE}[^\n]*read only": (
        "there is no arithmetic on a whole context: use fb.dot, fb.add_scaled or a loop. Where the weights"
        " are shared, choose() gets a matrix, and an arm's vector is context[arm]"
    ),
    rf">>> (?!getitem|setitem)\w+\([^\n]*{STATE}": "there is no arithmetic on all arms at once: " + IN_A_LOOP,
    r"Untyped global name '(\w+)': Cannot determine Numba type of <class 'type'>": (
        "compiled code cannot use the class {1}: call a base's method through super(), and hold another"
        " policy as a parameter"
    ),
    r"raised a specific error:\s+TypingError: (?!Failed)(.*)": "{1}",
    r"No implementation of function .*\s+>>> (.*)": "cannot compile {1}",
    r"(?m)^(?!Failed in)(.*\S.*)$": "{1}",
}


def cause_of(error: Exception, function: FunctionType, line: int) -> str:
    """`line` is the one of `function` that Numba stopped at."""
    report = re.sub(r"\x1b\[\d+m", "", str(error))
    if _mentions_scipy(function, line):
        return NO_SCIPY
    for pattern, remedy in REMEDIES.items():
        if found := re.search(pattern, report):
            return remedy.format(found[0], *found.groups())
    return report


def _mentions_scipy(function: FunctionType, line: int) -> bool:
    words = set(re.findall(r"\w+", linecache.getline(function.__code__.co_filename, line)))
    return any(_is_scipys(value) for name, value in outside_values(function).items() if name in words)


def _is_scipys(value: object) -> bool:
    from scipy import special  # whose ufuncs do not say where they come from

    return package_of(value) == "scipy" or any(value is function for function in vars(special).values())
