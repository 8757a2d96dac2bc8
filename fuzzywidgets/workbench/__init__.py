"""The state behind the widgets: data, selection, history and training job. It needs no browser."""
