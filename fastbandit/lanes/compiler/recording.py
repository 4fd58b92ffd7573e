"""Writing the outputs that parts declare into a frame: a row of lanes for each, in the schema's order."""

from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

from numba import boolean, float64, types
from numba.core import cgutils
from numba.extending import intrinsic

from ...parts import ArmCurve, Curve, Output, Tally, Total
from .fields import member, variable
from .layout import ViewType
from .memory import each_arm
from .rows import load, one_lane_of, row, store
from .vector import INT64, Builder, Context, LanesType, NumbaType, Value


@intrinsic
def write_curves(_: Context, view: NumbaType, frame: NumbaType, detailed: NumbaType) -> Any:
    """Every `Curve` of a part and of those within it, and then every `ArmCurve` for each arm."""
    return types.none(view, frame, boolean), _writer(Curve, ArmCurve)


@intrinsic
def write_totals(_: Context, view: NumbaType, frame: NumbaType, detailed: NumbaType) -> Any:
    """Every `Total`, and then every `Tally` for each arm."""
    return types.none(view, frame, boolean), _writer(Total, Tally)


def _writer(*classes: type[Output]) -> Any:
    def emit(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> None:
        view, frame_type, _ = signature.args
        process, frame, detailed = arguments
        arms = builder.extract_value(process, 3)
        first_row = INT64(0)
        for output_class in classes:
            for path, output in _outputs(view, output_class):
                with builder.if_then(detailed, likely=False) if output.detail else nullcontext():
                    _write(context, builder, view, process, path, output, frame_type, frame, first_row)
                rows = arms if output_class in (ArmCurve, Tally) else INT64(1)
                rows = builder.select(detailed, rows, INT64(0)) if output.detail else rows
                first_row = builder.add(first_row, rows)

    return emit


def _outputs(view: ViewType, output_class: type[Output]) -> Iterator[tuple[list[str], Output]]:
    """Each with the members that lead to its variable, in the order of `Structure.outputs`."""
    for output in view.structure.own_outputs:
        if isinstance(output, output_class):
            yield list(getattr(output, "source", ())) or [output.name], output
    for name, field in view.layout.fields.items():
        if isinstance(field.type, ViewType):
            yield from (([name, *path], output) for path, output in _outputs(field.type, output_class))


def _write(
    context: Context,
    builder: Builder,
    view: ViewType,
    part: Value,
    path: list[str],
    output: Output,
    frame_type: NumbaType,
    frame: Value,
    first_row: Value,
) -> None:
    if view.copies > 1:
        with cgutils.for_range(builder, INT64(view.copies)) as loop:
            one_part = view.one_run(builder, part, loop.index)
            one_lane = one_lane_of(builder, frame_type, frame, loop.index)
            _write(context, builder, view.one(), one_part, path, output, frame_type, one_lane, first_row)
        return
    field = view.layout.fields[path[0]]
    if path[1:]:
        inner = member(builder, part, field)
        _write(context, builder, field.type, inner, path[1:], output, frame_type, frame, first_row)
        return

    def put(pointer: Value, lanes: NumbaType, place: Value) -> None:
        floats = LanesType(float64, view.width)
        value = context.cast(builder, load(builder, pointer), lanes, floats)
        store(builder, value, row(builder, frame, place, floats))

    if isinstance(output, ArmCurve | Tally):
        rows = member(builder, part, field)
        for arm in each_arm(builder, field.type, builder.extract_value(rows, 1)):
            put(row(builder, rows, arm, field.type.item), field.type.item, builder.add(first_row, arm))
        return
    pointer = variable(builder, part, field)
    put(pointer, field.type, first_row)
    if isinstance(output, Curve) and output.restarts:
        store(builder, cgutils.get_null_value(pointer.type.pointee), pointer)
