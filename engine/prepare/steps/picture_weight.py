"""Give a table's few columns as much weight as its pictures' hundreds of features."""

from dataclasses import replace

import numpy as np

from ..step import Asked, Options, Step, Values


class PictureWeight(Step):
    @classmethod
    def choose(cls, rows: Values, asked: Asked | None) -> Options | None:
        """The pictures' features come last."""
        columns = rows.X.shape[1] - rows.details.features.shape[1]
        has_both = columns > 0 and rows.feature_names[columns:] == rows.details.feature_names
        return {"columns": columns} if has_both else None

    @classmethod
    def describe(cls, options: Options) -> str:
        return "Gave the table's columns, together, as much weight as the pictures."

    def transform(self, rows: Values) -> Values:
        columns, weights = self.options["columns"], np.ones(rows.X.shape[1])
        weights[:columns] = np.sqrt((len(weights) - columns) / columns)
        return replace(rows, weights=weights)
