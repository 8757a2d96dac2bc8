"""Jupyter views of a workbench.

Each widget is a module, or a package with the widget in view.py, named after its directory in js/.
"""
