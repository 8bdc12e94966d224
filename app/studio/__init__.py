"""The studio: a local web app for labelling, tuning and reading the trend."""
