"""Recipes and single methods with their settings fitted to a cohort, as explicit numbers."""

from msdesk.presets.recipes import PRESETS, default_method, make_recipe
from msdesk.presets.survey import Survey, survey_cohort

__all__ = ["PRESETS", "Survey", "default_method", "make_recipe", "survey_cohort"]
