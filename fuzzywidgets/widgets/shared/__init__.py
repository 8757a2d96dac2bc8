"""Base classes and utilities of the widgets. Their frontend counterpart is js/shared."""
