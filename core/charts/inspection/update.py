"""The One update view: the rule with its numbers set in, its tables, and a chart of the step.

The formula is LaTeX, so it holds numbers only. Names go in the sentences and the tables.
"""

import re

import numpy as np
import pandas as pd

from ...analysis.inspection.frames import row_numbers
from ...analysis.inspection.update import ROWS_KEPT, Update
from ...data.dataset import Dataset
from ...training.outputs import margins
from ...words import number
from ..panel import BLUE, RED, Panel
from .parts import named_bars
from .pictures import beside_row

NAMED_STEPS = 10
Line = tuple[str, str, str, str, float]  # words, left side, symbols, numbers, result


def weight_names(data: Dataset, update: Update) -> list[str]:
    return [name[:100] for name in data.feature_names] + ["(intercept)"] * update.rule.intercept


def formula(data: Dataset, update: Update, k: int, j: int) -> str:
    """Return the update of output k's weight j, a line for each stage."""
    lines = _slope_lines(update, k) if len(update.rows) == 1 else []
    lines += _weight_lines(data, update, k, j)
    rows = (
        rf"&\text{{{words}}}\quad & {left} {symbols} &&\;= "
        rf"{numbers} {'= ' * bool(numbers)}\bm{{{_tex(result)}}}"
        for words, left, symbols, numbers, result in lines
    )
    return r"\begin{alignedat}{3}" + r" \\[3pt] ".join(rows) + r"\end{alignedat}"


def _slope_lines(update: Update, k: int) -> list[Line]:
    score, sign, slope = update.scores[k, 0], update.signs[k, 0], update.slopes[k, 0]
    linear = r"w \cdot x + b" if update.rule.intercept else r"w \cdot x"
    if update.rule.softmax:
        chance = slope + (sign > 0)
        return [
            ("Score", "z &=", linear, "", score),
            ("Probability", "p &=", r"e^{z} \big/ \textstyle\sum_k e^{z_k}", "", chance),
            ("Error", "p - t &=", r"p - \text{target}", f"{_tex(chance)} - {int(sign > 0)}", slope),
        ]
    margin = sign * score
    return [
        ("Margin", "m &=", rf"y\,({linear})", _product(sign, score), margin),
        (
            "Pull",
            r"\sigma(-m) &=",
            "1 / (1 + e^{m})",
            f"1 / (1 + e^{{{_tex(margin)}}})",
            abs(slope),
        ),
    ]


def _weight_lines(data: Dataset, update: Update, k: int, j: int) -> list[Line]:
    rule, rate, gradient = update.rule, update.rate, update.gradient[k, j]
    w, after = update.before.w[k, j], update.after.w[k, j]
    penalised = rule.l2 > 0 and j < data.X.shape[1]
    balanced = bool((rule.class_weights != 1).any())
    if len(update.rows) == 1:
        slope, sign, x = update.slopes[k, 0], update.signs[k, 0], update.x[j]
        share = [rule.class_weights[data.y[update.rows[0]]]] * balanced
        symbols = r"c\," * balanced + (r"(p - t)\,x_j" if rule.softmax else r"\sigma(-m)\,y\,x_j")
        numbers = _product(*share, *([slope] if rule.softmax else [abs(slope), sign]), x)
        if not (rule.softmax or penalised or rule.momentum):
            step = update.step[k, j]
            return [
                (
                    "Step",
                    r"\Delta w_j &=",
                    rf"\text{{rate}} \cdot {symbols}",
                    rf"{_tex(rate)} \cdot {numbers}",
                    step,
                ),
                (
                    "Weight",
                    r"w_j &\leftarrow",
                    r"w_j + \Delta w_j",
                    f"{_tex(w)} + {_factor(step)}",
                    after,
                ),
            ]
        if not rule.softmax:
            symbols, numbers = f"-{symbols}", f"-{numbers}"
    else:
        term = r"(p_i - t_i)\,x_{ij}" if rule.softmax else r"-\sigma(-m_i)\,y_i\,x_{ij}"
        weighted = r"c_i \cdot " * balanced
        symbols, numbers = rf"\textstyle\sum_i {weighted}{term}", _tex(update.summed[k, j])
        if not rule.sums_loss:
            symbols, numbers = (
                rf"{symbols} \,/\, n",
                rf"{numbers} \,/\, {_tex(len(update.rows), 7)}",
            )
        elif not penalised:
            numbers = ""
    if penalised:
        symbols, numbers = rf"{symbols} + \lambda\,w_j", f"{numbers} + {_product(rule.l2, w)}"
    lines: list[Line] = [("Gradient", "g_j &=", symbols, numbers, gradient)]
    moved_by, velocity = "g_j", update.after.velocity[k, j]
    if rule.momentum:
        kept = _product(rule.momentum, update.before.velocity[k, j])
        moved_by, symbols = "v_j", r"\text{momentum} \cdot v_j + g_j"
        lines.append(
            ("Velocity", r"v_j &\leftarrow", symbols, f"{kept} + {_factor(gradient)}", velocity)
        )
    symbols, numbers = rf"w_j - \text{{rate}} \cdot {moved_by}", _product(rate, velocity)
    return [*lines, ("Weight", r"w_j &\leftarrow", symbols, f"{_tex(w)} - {numbers}", after)]


def weights_table(data: Dataset, update: Update, k: int) -> pd.DataFrame:
    names = weight_names(data, update)
    columns = {
        "x, scaled": update.x if len(update.rows) == 1 else None,
        "Before": update.before.w[k],
        "Gradient": update.gradient[k],
        "Velocity": update.after.velocity[k] if update.rule.momentum else None,
        "Step": update.step[k],
        "After": update.after.w[k],
    }
    # Adding 0 turns −0 into 0.
    shown = {
        name: values[: len(names)] + 0 for name, values in columns.items() if values is not None
    }
    return pd.DataFrame({"Feature": names, **shown})


def batch_table(data: Dataset, update: Update, k: int) -> pd.DataFrame:
    """Return the batch's first rows, each with what it adds to output k's gradient."""
    rows, signs, slopes = update.rows[:ROWS_KEPT], update.signs[k], update.slopes[k]
    columns = {
        "Row": row_numbers(data, rows),
        "Class": [data.class_names[code][:100] for code in data.y[rows]],
    }
    if update.rule.softmax:
        with np.errstate(all="ignore"):
            columns["Margin"] = margins(update.scores, data.y[rows])
        return pd.DataFrame(columns | {"p": slopes + (signs > 0), "p − t": slopes})
    by_row = {"y": signs, "Margin m": signs * update.scores[k] + 0, "σ(−m)": np.abs(slopes)}
    return pd.DataFrame(columns | by_row)


def step_panel(data: Dataset, update: Update, k: int) -> Panel:
    names = weight_names(data, update)
    step = np.nan_to_num(update.step[k, : len(names)])
    if data.image_shape:
        traces, layout = beside_row(data, update.rows[0], step[: data.X.shape[1]], "The step")
        return Panel("step", "The step", traces, layout, "Blue raises a weight, and red lowers it.")
    top = np.argsort(-np.abs(step), kind="stable")[:NAMED_STEPS]
    colours = [RED if one < 0 else BLUE for one in step[top]]
    bars, layout = named_bars([names[j] for j in top], step[top], colours, "Change in the weight")
    return Panel(
        "step", "The largest steps" if len(top) < len(step) else "The step", [bars], layout
    )


def _tex(value: float, digits: int = 5) -> str:
    written = number(value + 0, digits).replace(",", "{,}").replace("inf", r"\infty")
    return re.sub(r"e(-?\d+)", r"{\\times}10^{\1}", written)


def _factor(value: float) -> str:
    return f"({_tex(value)})" if value < 0 else _tex(value)


def _product(*factors: float) -> str:
    return r" \cdot ".join(map(_factor, factors))
