"""Comparing methods on repeated splits: settings → plan → outcomes → result."""
