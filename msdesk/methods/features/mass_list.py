"""Features at masses that the user gives."""

from dataclasses import dataclass

import numpy as np

from msdesk.errors import SettingError
from msdesk.methods.features.base import FeatureMethod, Pooled, Windows, measure_param
from msdesk.params import Width, format_number, param


@dataclass(frozen=True)
class MassList(FeatureMethod):
    key = "list"
    kinds = ("profile", "peaks")
    label = "My m/z list"
    help = "Measures the masses that you name, whether or not there is a peak."
    phrase = "windows at given masses"
    remedy = "Enter at least one m/z in the list."

    masses: tuple[float, ...] = param((), "Masses", "m/z values, separated by spaces.", unit="Da", low=1e-3)
    tolerance: Width = param(Width(1000), "Tolerance", "How far each window reaches on either side.")
    measure: str = measure_param()

    def fit(self, train: Pooled) -> Windows:
        mz = np.unique(np.array(self.masses, float))
        reach = train.daltons(self.tolerance, mz)
        if train.kind == "profile":
            outside = mz[(mz + reach < train.mz[0]) | (mz - reach > train.mz[-1])]
            if len(outside):
                raise SettingError(
                    f"The m/z list has {', '.join(map(format_number, outside))}, outside the range "
                    f"{train.mz[0]:g} to {train.mz[-1]:g}. Shorten the list, or widen the range."
                )
        return Windows.around(mz, reach, self.measure)
