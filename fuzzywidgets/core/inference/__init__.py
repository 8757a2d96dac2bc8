"""The numerical steps of inference that all output kinds share."""
