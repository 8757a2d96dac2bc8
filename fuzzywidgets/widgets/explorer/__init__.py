"""`explore`, the container of the other views, and its HTML export."""
