"""A trained model: how it is made from a study, and how it classifies new spectra."""

from msdesk.model.calls import Call
from msdesk.model.explain import explain
from msdesk.model.model import Model
from msdesk.model.predictions import Predictions
from msdesk.model.training import train_model

__all__ = ["Call", "Model", "Predictions", "explain", "train_model"]
